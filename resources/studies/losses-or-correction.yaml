# Do MK-MMD and relative CORAL as losses beat plain fine-tuning, and do they beat corrected labels?
# There are six pairs of disasters and four of product categories. Nothing is tuned here: the losses'
# settings are those that the study `regularisers` chose. Every method has 1,000 labelled texts of the
# source and 1,000 unlabelled ones of the target, and is tested on 800 others.
study: losses-or-correction

models:
  - {name: minilm, id: sentence-transformers/all-MiniLM-L6-v2, max_length: 128}

# The new texts' labels only measure. The test texts are among them, and training leaves those out.
assessments:
  - &assessment
    model: minilm
    use_labels: false
    name: alberta-to-oklahoma
    labelled: &alberta-texts {corpus: crisislex-t6-alberta, random_texts: 1000}
    new: {name: oklahoma, corpus: crisislex-t6-oklahoma, random_texts: 1800}
  - <<: *assessment
    name: alberta-to-west-texas
    labelled: *alberta-texts
    new: {name: west-texas, corpus: crisislex-t6-west-texas, random_texts: 1800}
  - <<: *assessment
    name: oklahoma-to-alberta
    labelled: &oklahoma-texts {corpus: crisislex-t6-oklahoma, random_texts: 1000}
    new: {name: alberta, corpus: crisislex-t6-alberta, random_texts: 1800}
  - <<: *assessment
    name: oklahoma-to-west-texas
    labelled: *oklahoma-texts
    new: {name: west-texas, corpus: crisislex-t6-west-texas, random_texts: 1800}
  - <<: *assessment
    name: west-texas-to-alberta
    labelled: &west-texas-texts {corpus: crisislex-t6-west-texas, random_texts: 1000}
    new: {name: alberta, corpus: crisislex-t6-alberta, random_texts: 1800}
  - <<: *assessment
    name: west-texas-to-oklahoma
    labelled: *west-texas-texts
    new: {name: oklahoma, corpus: crisislex-t6-oklahoma, random_texts: 1800}
  - <<: *assessment
    name: electronics-to-music
    labelled: &electronics-texts {corpus: fdu-mtl-electronics, random_texts: 1000}
    new: {name: music, corpus: fdu-mtl-music, random_texts: 1800}
  - <<: *assessment
    name: electronics-to-baby
    labelled: *electronics-texts
    new: {name: baby, corpus: fdu-mtl-baby, random_texts: 1800}
  - <<: *assessment
    name: music-to-electronics
    labelled: &music-texts {corpus: fdu-mtl-music, random_texts: 1000}
    new: {name: electronics, corpus: fdu-mtl-electronics, random_texts: 1800}
  - <<: *assessment
    name: music-to-baby
    labelled: *music-texts
    new: {name: baby, corpus: fdu-mtl-baby, random_texts: 1800}

adaptations:
  - &plain
    base: minilm
    steps: 150
    validate_every: 150
    learning_rate: 1.0e-4
    name: alberta
    objectives:
      - kind: classify
        train: *alberta-texts
        test:
          - &oklahoma-test {name: oklahoma, corpus: crisislex-t6-oklahoma, random_texts: 800}
          - &west-texas-test {name: west-texas, corpus: crisislex-t6-west-texas, random_texts: 800}
  - &alberta-to-oklahoma
    <<: *plain
    name: alberta-to-oklahoma-corrected
    baseline: alberta
    objectives: [{kind: classify, train: {assessment: alberta-to-oklahoma, random_texts: 1000}, test: [*oklahoma-test]}]
  - &alberta-to-oklahoma-mmd
    <<: *alberta-to-oklahoma
    name: alberta-to-oklahoma-mmd
    objectives: [{kind: classify, train: *alberta-texts, test: [*oklahoma-test]}]
    regulariser: &oklahoma-mmd {measure: mk_mmd, alpha: 0.1, pooling: cls, target: *oklahoma-texts}
  - {<<: *alberta-to-oklahoma-mmd, name: alberta-to-oklahoma-coral, regulariser: {<<: *oklahoma-mmd, measure: coral_relative}}
  - &alberta-to-west-texas
    <<: *plain
    name: alberta-to-west-texas-corrected
    baseline: alberta
    objectives: [{kind: classify, train: {assessment: alberta-to-west-texas, random_texts: 1000}, test: [*west-texas-test]}]
  - &alberta-to-west-texas-mmd
    <<: *alberta-to-west-texas
    name: alberta-to-west-texas-mmd
    objectives: [{kind: classify, train: *alberta-texts, test: [*west-texas-test]}]
    regulariser: &west-texas-mmd {measure: mk_mmd, alpha: 0.1, pooling: cls, target: *west-texas-texts}
  - {<<: *alberta-to-west-texas-mmd, name: alberta-to-west-texas-coral, regulariser: {<<: *west-texas-mmd, measure: coral_relative}}

  - <<: *plain
    name: oklahoma
    objectives:
      - kind: classify
        train: *oklahoma-texts
        test:
          - &alberta-test {name: alberta, corpus: crisislex-t6-alberta, random_texts: 800}
          - *west-texas-test
  - &oklahoma-to-alberta
    <<: *plain
    name: oklahoma-to-alberta-corrected
    baseline: oklahoma
    objectives: [{kind: classify, train: {assessment: oklahoma-to-alberta, random_texts: 1000}, test: [*alberta-test]}]
  - &oklahoma-to-alberta-mmd
    <<: *oklahoma-to-alberta
    name: oklahoma-to-alberta-mmd
    objectives: [{kind: classify, train: *oklahoma-texts, test: [*alberta-test]}]
    regulariser: &alberta-mmd {measure: mk_mmd, alpha: 0.1, pooling: cls, target: *alberta-texts}
  - {<<: *oklahoma-to-alberta-mmd, name: oklahoma-to-alberta-coral, regulariser: {<<: *alberta-mmd, measure: coral_relative}}
  - &oklahoma-to-west-texas
    <<: *plain
    name: oklahoma-to-west-texas-corrected
    baseline: oklahoma
    objectives: [{kind: classify, train: {assessment: oklahoma-to-west-texas, random_texts: 1000}, test: [*west-texas-test]}]
  - &oklahoma-to-west-texas-mmd
    <<: *oklahoma-to-west-texas
    name: oklahoma-to-west-texas-mmd
    objectives: [{kind: classify, train: *oklahoma-texts, test: [*west-texas-test]}]
    regulariser: *west-texas-mmd
  - {<<: *oklahoma-to-west-texas-mmd, name: oklahoma-to-west-texas-coral, regulariser: {<<: *west-texas-mmd, measure: coral_relative}}

  - <<: *plain
    name: west-texas
    objectives:
      - kind: classify
        train: *west-texas-texts
        test:
          - *alberta-test
          - *oklahoma-test
  - &west-texas-to-alberta
    <<: *plain
    name: west-texas-to-alberta-corrected
    baseline: west-texas
    objectives: [{kind: classify, train: {assessment: west-texas-to-alberta, random_texts: 1000}, test: [*alberta-test]}]
  - &west-texas-to-alberta-mmd
    <<: *west-texas-to-alberta
    name: west-texas-to-alberta-mmd
    objectives: [{kind: classify, train: *west-texas-texts, test: [*alberta-test]}]
    regulariser: *alberta-mmd
  - {<<: *west-texas-to-alberta-mmd, name: west-texas-to-alberta-coral, regulariser: {<<: *alberta-mmd, measure: coral_relative}}
  - &west-texas-to-oklahoma
    <<: *plain
    name: west-texas-to-oklahoma-corrected
    baseline: west-texas
    objectives: [{kind: classify, train: {assessment: west-texas-to-oklahoma, random_texts: 1000}, test: [*oklahoma-test]}]
  - &west-texas-to-oklahoma-mmd
    <<: *west-texas-to-oklahoma
    name: west-texas-to-oklahoma-mmd
    objectives: [{kind: classify, train: *west-texas-texts, test: [*oklahoma-test]}]
    regulariser: *oklahoma-mmd
  - {<<: *west-texas-to-oklahoma-mmd, name: west-texas-to-oklahoma-coral, regulariser: {<<: *oklahoma-mmd, measure: coral_relative}}

  - <<: *plain
    name: electronics
    objectives:
      - kind: classify
        train: *electronics-texts
        test:
          - &music-test {name: music, corpus: fdu-mtl-music, random_texts: 800}
          - &baby-test {name: baby, corpus: fdu-mtl-baby, random_texts: 800}
  - &electronics-to-music
    <<: *plain
    name: electronics-to-music-corrected
    baseline: electronics
    objectives: [{kind: classify, train: {assessment: electronics-to-music, random_texts: 1000}, test: [*music-test]}]
  - &electronics-to-music-mmd
    <<: *electronics-to-music
    name: electronics-to-music-mmd
    objectives: [{kind: classify, train: *electronics-texts, test: [*music-test]}]
    regulariser: &music-mmd {measure: mk_mmd, alpha: 0.1, pooling: cls, target: *music-texts}
  - {<<: *electronics-to-music-mmd, name: electronics-to-music-coral, regulariser: {<<: *music-mmd, measure: coral_relative}}
  - &electronics-to-baby
    <<: *plain
    name: electronics-to-baby-corrected
    baseline: electronics
    objectives: [{kind: classify, train: {assessment: electronics-to-baby, random_texts: 1000}, test: [*baby-test]}]
  - &electronics-to-baby-mmd
    <<: *electronics-to-baby
    name: electronics-to-baby-mmd
    objectives: [{kind: classify, train: *electronics-texts, test: [*baby-test]}]
    regulariser: &baby-mmd {measure: mk_mmd, alpha: 0.1, pooling: cls, target: &baby-texts {corpus: fdu-mtl-baby, random_texts: 1000}}
  - {<<: *electronics-to-baby-mmd, name: electronics-to-baby-coral, regulariser: {<<: *baby-mmd, measure: coral_relative}}

  - <<: *plain
    name: music
    objectives:
      - kind: classify
        train: *music-texts
        test:
          - &electronics-test {name: electronics, corpus: fdu-mtl-electronics, random_texts: 800}
          - *baby-test
  - &music-to-electronics
    <<: *plain
    name: music-to-electronics-corrected
    baseline: music
    objectives: [{kind: classify, train: {assessment: music-to-electronics, random_texts: 1000}, test: [*electronics-test]}]
  - &music-to-electronics-mmd
    <<: *music-to-electronics
    name: music-to-electronics-mmd
    objectives: [{kind: classify, train: *music-texts, test: [*electronics-test]}]
    regulariser: &electronics-mmd {measure: mk_mmd, alpha: 0.1, pooling: cls, target: *electronics-texts}
  - {<<: *music-to-electronics-mmd, name: music-to-electronics-coral, regulariser: {<<: *electronics-mmd, measure: coral_relative}}
  - &music-to-baby
    <<: *plain
    name: music-to-baby-corrected
    baseline: music
    objectives: [{kind: classify, train: {assessment: music-to-baby, random_texts: 1000}, test: [*baby-test]}]
  - &music-to-baby-mmd
    <<: *music-to-baby
    name: music-to-baby-mmd
    objectives: [{kind: classify, train: *music-texts, test: [*baby-test]}]
    regulariser: *baby-mmd
  - {<<: *music-to-baby-mmd, name: music-to-baby-coral, regulariser: {<<: *baby-mmd, measure: coral_relative}}
