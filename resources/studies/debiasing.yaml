# In SNLI the hypothesis alone gives much away. Does training against a model that reads only the
# hypothesis carry over better to pairs where that shortcut fails?
study: debiasing

models:
  - {name: distilbert, id: distilbert/distilbert-base-uncased}  # all-MiniLM-L6-v2 has seen SNLI

adaptations:
  - &recipe
    name: plain
    base: distilbert
    steps: 160
    validate_every: 80
    learning_rate: 1.0e-4
    freeze_layers: 3
    max_length: 48
    objectives:
      - &inference
        kind: classify
        train: {corpus: snli-train}
        dev: {corpus: snli-dev}
        test:
          - {name: original, corpus: snli-test}
          - {name: revised, corpus: snli-revised-test, random_texts: 600}
          # It has only 47 neutral pairs, which a random part would all but miss.
          - {name: breaking, corpus: breaking-nli, labels: {neutral: null}, random_texts: 600}
          - {name: breaking-neutral, corpus: breaking-nli, where: {gold_label: neutral}}
  - <<: *recipe
    name: product-of-experts
    baseline: plain
    objectives: [{<<: *inference, debias: {method: product_of_experts, reads: pair}}]
  - <<: *recipe
    name: reweighting
    baseline: plain
    objectives: [{<<: *inference, debias: {method: reweighting, reads: pair}}]
