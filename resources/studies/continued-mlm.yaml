# Does continued pretraining raise a domain's divergence? A small analogue of `adapted_is_higher`.
# Training on the reference is the control: it shows what any further training does.
study: continued-mlm

models:
  - {name: distilbert, id: distilbert/distilbert-base-uncased}

domains:
  - {name: standard, corpus: gutenberg}
  - {name: biomedical, corpus: pubmed-2021}
  - {name: twitter, corpus: wnut17-tweets}

sample: {size: 400, splits: 5}

adaptations:
  - &recipe
    name: on-standard
    base: distilbert
    steps: 200
    validate_every: 50
    max_length: 48
    objectives:
      - kind: mlm
        train: {domain: standard, max_texts: 4000}
        test: &test
          - {name: standard, domain: standard, max_texts: 100}
          - {name: biomedical, domain: biomedical, max_texts: 100}
          - {name: twitter, domain: twitter, max_texts: 100}
  - <<: *recipe
    name: on-biomedical
    baseline: on-standard
    objectives: [{kind: mlm, train: {domain: biomedical, max_texts: 4000}, test: *test}]
  - <<: *recipe
    name: on-twitter
    baseline: on-standard
    objectives: [{kind: mlm, train: {domain: twitter, max_texts: 4000}, test: *test}]
