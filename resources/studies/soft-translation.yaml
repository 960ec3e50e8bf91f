# Does the soft objective adapt t5-small to captions while it forgets less of news and Reddit?
# Learning less also forgets less, hence the two controls: random token vectors, and a lower
# learning rate.
study: soft-translation

models:
  - {name: t5, id: google-t5/t5-small}

adaptations:
  - &recipe
    name: cross-entropy
    base: t5
    steps: 60
    validate_every: 20
    learning_rate: 3.0e-4
    max_length: 64
    objectives:
      - &translate
        kind: seq2seq
        prefix: "translate English to German: "
        train: {corpus: multi30k-de-train, max_texts: 5000}
        dev: {corpus: multi30k-de-val, max_texts: 64}
        test:
          - {name: captions, corpus: multi30k-de-test, max_texts: 200}
          - {name: news, corpus: ntrex-de, max_texts: 200}
          - {name: reddit, corpus: rocs-mt-de, max_texts: 200}
  - &variant
    <<: *recipe
    name: smoothed
    baseline: cross-entropy
    objectives: [{<<: *translate, label_smoothing: 0.1}]
  - {<<: *variant, name: soft, objectives: [{<<: *translate, soft: {weight: 0.5}}]}
  - {<<: *variant, name: soft-random, objectives: [{<<: *translate, soft: {embeddings: random}}]}
  - {<<: *variant, name: lower-rate, objectives: [*translate], learning_rate: 1.0e-4}
