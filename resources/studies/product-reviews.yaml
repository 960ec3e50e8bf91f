# Sentiment for product reviews, with no labelled one to train on. Does it help to select film
# reviews and tweets that are like them, or to self-train on unlabelled ones?
# The 1,000 reviews that are tested on are in neither the target nor the unlabelled texts.
study: product-reviews

models:
  - {name: minilm, id: sentence-transformers/all-MiniLM-L6-v2}

selections:
  - &selection
    name: like-products
    pool:
      - {corpus: sst2-train, random_texts: 960}
      - {corpus: tweeteval-test, random_texts: 960}
    like: {corpus: custrev, random_texts: 500}
    top: 640
  - {<<: *selection, name: by-chance, scorer: random}
  - {<<: *selection, name: everything, scorer: random, top: null}

adaptations:
  - &recipe  # two epochs
    name: random
    base: minilm
    seeds: [0, 1, 2]
    steps: 80
    validate_every: 40
    learning_rate: 2.0e-4
    max_length: 48
    objectives:
      - &sentiment
        kind: classify
        train: {selection: by-chance}
        dev: {corpus: sst2-dev, max_texts: 100}
        test: [{name: products, corpus: custrev, random_texts: 1000}]
  - &variant
    <<: *recipe
    name: selected
    baseline: random
    objectives: [{<<: *sentiment, train: {selection: like-products}}]
  - <<: *variant  # one epoch
    name: all
    steps: 120
    objectives: [{<<: *sentiment, train: {selection: everything}}]
  - <<: *variant
    name: confidence
    objectives:
      - <<: *sentiment
        self_training: {threshold: 0.8, unlabelled: &reviews {corpus: custrev, random_texts: 640}}
  - <<: *variant
    name: tri-training
    objectives: [{<<: *sentiment, self_training: {method: tri_training, unlabelled: *reviews}}]
