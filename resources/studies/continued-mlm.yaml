# Does continued pretraining raise a domain's divergence? A small analogue of `adapted_is_higher`.
# Training on the reference is the control: it shows what any further training does.
study: continued-mlm

models:
  - {name: distilbert, id: distilbert/distilbert-base-uncased}

domains:
  - {name: standard, corpus: gutenberg}
  - {name: biomedical, corpus: pubmed-2021}
  - {name: twitter, corpus: wnut17-tweets}

sample: {size: 150, splits: 3}

adaptations:
  - &recipe
    name: on-standard
    base: distilbert
    steps: 80
    validate_every: 40
    learning_rate: 1.0e-4
    max_length: 48
    objectives:
      - kind: mlm
        train: {domain: standard, max_texts: 1600}
        dev: {domain: standard, max_texts: 32}
        test: &test
          - {name: standard, domain: standard, max_texts: 48}
          - {name: biomedical, domain: biomedical, max_texts: 48}
          - {name: twitter, domain: twitter, max_texts: 48}
  - <<: *recipe
    name: on-biomedical
    baseline: on-standard
    objectives:
      - kind: mlm
        train: {domain: biomedical, max_texts: 1600}
        dev: {domain: biomedical, max_texts: 32}
        test: *test
  - <<: *recipe
    name: on-twitter
    baseline: on-standard
    objectives:
      - kind: mlm
        train: {domain: twitter, max_texts: 1600}
        dev: {domain: twitter, max_texts: 32}
        test: *test
