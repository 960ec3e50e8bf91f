# yaml-language-server: $schema=resources/study.schema.json
# The quick start: a classifier tells which of two campaign accounts wrote a tweet. It knows the
# tweets from each account's usual app. Do those from the website differ, and does it still work?
# Every key is described in docs/configuration.md.
study: quickstart  # results go to results/quickstart/

models:
  - {name: bert, id: google-bert/bert-base-uncased}
  # - {name: distilbert, id: distilbert/distilbert-base-uncased, distilled_from: bert}

domains:  # the first is the reference; each other one is compared with it
  - {name: tweets, corpus: [election-tweets-android, election-tweets-tweetdeck]}
  - {name: web-tweets, corpus: election-tweets-web}
  - {name: books, corpus: pride-and-prejudice}
  - {name: pubmed, corpus: pubmed-2021}
  # - {name: tickets, files: [data/tickets.csv], text_column: body}

sample: {size: 100, splits: 4}

assessments:  # bert has no classification head, so a linear probe stands in
  - name: classifier
    model: bert
    labelled: {domain: tweets, random_texts: 500}
    new:  # these have labels too, so the report sets the estimate beside the truth
      - {name: web-tweets, domain: web-tweets, random_texts: 300}
      # On these the classifier is right on only 41% of the tweets.
      # - {name: iphone-tweets, corpus: election-tweets-iphone, random_texts: 300}
    use_labels: false  # the new labels only measure, and the correction does not see them
