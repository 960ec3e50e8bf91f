# Every control at once, on one small model: does the domain signal survive them?
study: controls

models:
  - {name: distilbert, id: distilbert/distilbert-base-uncased}
  - {name: random, id: distilbert/distilbert-base-uncased, random_weights: true}

domains:
  - {name: standard, corpus: gutenberg}
  - {name: biomedical, corpus: pubmed-2021}
  - {name: twitter, corpus: wnut17-tweets}
  - {name: twitter-bare, corpus: wnut17-tweets, placeholders: false}

sample: {size: 150, splits: 5, match_length: true, by_group: true}

measures:
  [variance_share, a_distance, coral, coral_relative, cmd, cmd_unscaled, mk_mmd, mmd_energy,
   mmd_laplacian, mmd_rational_quadratic, sliced_wasserstein]

probes:
  - name: pos
    task: pos
    models: [distilbert]
    seeds: [0]
    controls: [control_task, description_length, layer_mix]
    match_test_size: true
    train: {corpus: ewt-dev, max_texts: 400}
    test:
      - {name: standard, corpus: ewt-test, max_texts: 300}
      - {name: twitter, corpus: tweebank-test, max_texts: 300}
