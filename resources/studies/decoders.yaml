# The questions of Kashyap et al. 2021, asked of two decoders and of T5's encoder, on the corpora of
# paper.yaml. docs/evidence/reproduction.md has the verdicts.
study: decoders

models:
  - {name: gpt2, id: openai-community/gpt2}
  - {name: distilgpt2, id: distilbert/distilgpt2, distilled_from: gpt2}
  - {name: smollm2, id: HuggingFaceTB/SmolLM2-135M}
  - {name: t5, id: google-t5/t5-small, pooling: [mean]}

domains:
  - {name: standard, corpus: gutenberg}
  - {name: biomedical, corpus: pubmed-2021}
  - {name: twitter, corpus: wnut17-tweets}

sample: {size: 300, splits: 5}
embed: {pooling: [mean_without_first, mean, last]}  # the other two show what each gets wrong
measures: [coral, cmd, mk_mmd, coral_relative, variance_share, a_distance]

probes:
  - name: pos
    task: pos
    models: [gpt2, smollm2, t5]
    seeds: [0]
    train: {corpus: ewt-dev, max_texts: 600}
    test:
      - {name: standard, corpus: ewt-test, max_texts: 400}
      - {name: twitter, corpus: tweebank-test, max_texts: 400}
