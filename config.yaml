# yaml-language-server: $schema=resources/study.schema.json
# The quick start: two models, three kinds of text, and three small probes.
# Every key is described in docs/configuration.md.
study: quickstart  # results go to results/quickstart/

models:
  - {name: bert, id: google-bert/bert-base-uncased}
  - {name: distilbert, id: distilbert/distilbert-base-uncased, distilled_from: bert}

domains:  # the first is the reference; each other one is compared with it
  - {name: books, corpus: pride-and-prejudice}
  - {name: pubmed, corpus: pubmed-2021}
  - {name: tweets, corpus: election-tweets-2016}
  # - {name: tickets, files: [data/tickets.csv], text_column: body}

sample: {size: 200, splits: 5}

probes:  # on a small model-written, model-labelled sample: a demonstration, not a result
  - name: pos
    task: pos
    models: [bert]
    seeds: [0]
    train: &train {corpus: sample-standard-train}
    test: &test
      - {name: standard, corpus: sample-standard-test}
      - {name: tweets, corpus: sample-tweets-test}
  - {name: ner, task: ner, models: [bert], seeds: [0], train: *train, test: *test}
  - {name: coref, task: coref, models: [bert], seeds: [0], train: *train, test: *test}
