# The three schedules on masked language modelling and then sentiment: what is forgotten?
# Each takes 140 batches. A striped update takes two, so it has half the steps.
study: schedules

models:
  - {name: distilbert, id: distilbert/distilbert-base-uncased}

adaptations:
  - &recipe
    name: sequential
    base: distilbert
    schedule: sequential
    steps: 140
    validate_every: 14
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
  - {<<: *recipe, name: striped, baseline: sequential, schedule: striped, steps: 70, validate_every: 7}
  - {<<: *recipe, name: dynamic, baseline: sequential, schedule: dynamic}
