# The three schedules on masked language modelling and then sentiment: what is forgotten?
# Each takes 120 batches. A striped step takes two, so it has half the steps.
study: schedules

models:
  - {name: distilbert, id: distilbert/distilbert-base-uncased}

adaptations:
  - &recipe
    name: sequential
    base: distilbert
    schedule: sequential
    steps: 120
    validate_every: 12
    learning_rate: 1.0e-4
    freeze_layers: 3
    max_length: 48
    objectives:
      - kind: mlm
        train: {corpus: wnut17-tweets, max_texts: 5000}
        dev: {corpus: tweeteval-val, max_texts: 32}
        test: [{name: tweets, corpus: tweeteval-test, max_texts: 64}]
      - kind: classify
        train: {corpus: sst2-train}
        dev: {corpus: sst2-dev, max_texts: 64}
        test:
          - {name: films, corpus: sst2-test, max_texts: 500}
          - {name: tweets, corpus: tweeteval-test, max_texts: 500}
  - {<<: *recipe, name: striped, baseline: sequential, schedule: striped, steps: 60, validate_every: 6}
  - {<<: *recipe, name: dynamic, baseline: sequential, schedule: dynamic}
