# Which scorer finds a domain in a mixed pool? Each domain's first split is its target, and the other
# 2,000 texts are hidden among those of the other five. Another draw: --config seed=1 study=draw-1
study: hidden-domain

models:
  - {name: minilm, id: sentence-transformers/all-MiniLM-L6-v2}
  - {name: distilbert, id: distilbert/distilbert-base-uncased, pooling: mean}

domains:
  - {name: books, corpus: gutenberg, bare: true}
  - {name: biomedical, corpus: pubmedqa, bare: true}
  - {name: tweets, corpus: wnut17-tweets, bare: true}
  - {name: films, corpus: sst2-train, bare: true}
  - {name: products, corpus: custrev, bare: true}
  - {name: captions, corpus: multi30k-de-train, bare: true}

sample: {size: 500, splits: 5}
measures: [variance_share]
compare_scorers: true
