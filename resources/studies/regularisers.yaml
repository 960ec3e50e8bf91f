# Does a measure as a loss carry sentiment from film reviews to tweets and product reviews?
# Each measure is tried at two α on one seed, and the plain recipe at two rates. Choose by the dev
# scores alone, then give the chosen entries `seeds: [0, 1, 2]`: only the new seeds are trained.
study: regularisers

models:
  - {name: minilm, id: sentence-transformers/all-MiniLM-L6-v2}

adaptations:
  - &recipe
    name: plain
    base: minilm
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
  - {<<: *recipe, name: plain-faster, baseline: plain, learning_rate: 2.0e-4}
  - {<<: *recipe, name: frozen, baseline: plain, freeze_layers: 3}
  - {<<: *recipe, name: frozen-faster, baseline: plain, freeze_layers: 3, learning_rate: 2.0e-4}
  - <<: *recipe
    name: coral-relative-01
    baseline: plain
    regulariser: {measure: coral_relative, alpha: 0.1, pooling: cls, target: &tweets {corpus: wnut17-tweets}}
  - <<: *recipe
    name: coral-relative-05
    baseline: plain
    regulariser: {measure: coral_relative, alpha: 0.5, pooling: cls, target: *tweets}
  - <<: *recipe
    name: mk-mmd-01
    baseline: plain
    regulariser: {measure: mk_mmd, alpha: 0.1, pooling: cls, target: *tweets}
  - <<: *recipe
    name: mk-mmd-05
    baseline: plain
    regulariser: {measure: mk_mmd, alpha: 0.5, pooling: cls, target: *tweets}
  - <<: *recipe
    name: sharpness-01
    baseline: plain
    regulariser: {measure: sharpness, alpha: 0.1}
  - <<: *recipe
    name: sharpness-05
    baseline: plain
    regulariser: {measure: sharpness, alpha: 0.5}
  - <<: *recipe
    name: spectral-01
    baseline: plain
    regulariser: {measure: spectral, alpha: 0.1}
  - <<: *recipe
    name: spectral-05
    baseline: plain
    regulariser: {measure: spectral, alpha: 0.5}
  - <<: *recipe
    name: consistency-01
    baseline: plain
    regulariser: {measure: consistency, alpha: 0.1, target: *tweets}
  - <<: *recipe
    name: consistency-05
    baseline: plain
    regulariser: {measure: consistency, alpha: 0.5, target: *tweets}
