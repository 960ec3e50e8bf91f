# Does a measure as a loss carry sentiment from film reviews to tweets and product reviews?
# Every recipe has two trials on seed 0: two α, or two learning rates.
# The one with the better macro F1 on dev has three seeds.
# So have both plain runs; the baseline has the measures' learning rate.
study: regularisers

models:
  - {name: minilm, id: sentence-transformers/all-MiniLM-L6-v2}

adaptations:
  - &baseline
    name: plain
    base: minilm
    seeds: [0, 1, 2]
    steps: 120
    validate_every: 40
    learning_rate: 1.0e-4
    max_length: 48
    objectives:
      - kind: classify
        train: {corpus: sst2-train}
        dev: {corpus: sst2-dev, max_texts: 500}
        test:
          - {name: films, corpus: sst2-test, max_texts: 800}
          - {name: tweets, corpus: tweeteval-test, max_texts: 800}
          - {name: products, corpus: custrev, random_texts: 1000}
  - &faster {<<: *baseline, name: plain-faster, baseline: plain, learning_rate: 2.0e-4}
  - {<<: *faster, name: frozen-faster, freeze_layers: 3}
  - {<<: *baseline, name: frozen, baseline: plain, seeds: [0], freeze_layers: 3}
  - &recipe
    <<: *baseline
    name: coral-relative-01
    baseline: plain
    regulariser: &coral {measure: coral_relative, alpha: 0.1, pooling: cls, target: &tweets {corpus: wnut17-tweets}}
  - {<<: *recipe, name: coral-relative-05, seeds: [0], regulariser: {<<: *coral, alpha: 0.5}}
  - {<<: *recipe, name: mk-mmd-01, regulariser: &mmd {<<: *coral, measure: mk_mmd}}
  - {<<: *recipe, name: mk-mmd-05, seeds: [0], regulariser: {<<: *mmd, alpha: 0.5}}
  - {<<: *recipe, name: sharpness-01, regulariser: {measure: sharpness, alpha: 0.1}}
  - {<<: *recipe, name: sharpness-05, seeds: [0], regulariser: {measure: sharpness, alpha: 0.5}}
  - {<<: *recipe, name: spectral-01, regulariser: {measure: spectral, alpha: 0.1}}
  - {<<: *recipe, name: spectral-05, seeds: [0], regulariser: {measure: spectral, alpha: 0.5}}
  - {<<: *recipe, name: consistency-01, regulariser: &noise {measure: consistency, alpha: 0.1, target: *tweets}}
  - {<<: *recipe, name: consistency-05, seeds: [0], regulariser: {<<: *noise, alpha: 0.5}}
