# Kashyap et al. 2021, "Analyzing the Domain Robustness of Pretrained Language Models, Layer by
# Layer", on public corpora. docs/evidence/reproduction.md has the results.
study: paper

models:
  - {name: bert-base, id: google-bert/bert-base-uncased}
  - {name: bert-large, id: google-bert/bert-large-uncased, larger_than: bert-base}
  - {name: roberta-base, id: FacebookAI/roberta-base}
  - {name: distilbert, id: distilbert/distilbert-base-uncased, distilled_from: bert-base}
  - {name: dapt-biomed, id: allenai/biomed_roberta_base, adapted_from: roberta-base}
  - {name: dapt-tweet, id: cardiffnlp/twitter-roberta-base, adapted_from: roberta-base}

domains:
  - {name: standard, corpus: gutenberg}
  - {name: biomedical, corpus: pubmed-2021}
  - {name: twitter, corpus: wnut17-tweets}

sample: {size: 1000, splits: 5}
embed: {pooling: [cls]}
report: {paper: true}

probes:  # the first test set of each is in the training set's domain
  - name: pos
    task: pos
    models: [bert-base]
    train: {corpus: ewt-dev}
    test: [{name: standard, corpus: ewt-test}, {name: twitter, corpus: tweebank-test}]
  - name: pos-penn
    task: pos
    models: [bert-base]
    train: {corpus: ewt-dev, tags: penn}
    test: [{name: standard, corpus: ewt-test, tags: penn}, {name: twitter, corpus: ritter-pos}]
  - name: ner
    task: ner
    models: [bert-base]
    train: {corpus: [uner-ewt-dev, uner-pud]}
    test:
      - {name: standard, corpus: uner-ewt-test}
      - {name: twitter, corpus: tweebank-ner-test}
      - {name: wnut15, corpus: wnut16-dev}
  - name: coref
    task: coref
    models: [bert-base]
    train: {corpus: ontogum-written-train}
    test: [{name: standard, corpus: ontogum-written-test}, {name: spoken, corpus: ontogum-spoken}]
  - name: sentiment
    task: classify
    models: [bert-base]
    train: {corpus: sst2-train, max_texts: 4000}
    dev: {corpus: sst2-dev}
    test: [{name: standard, corpus: sst2-test}, {name: twitter, corpus: tweeteval-test, max_texts: 2000}]
