import json

import pytest

from layershift import InputError, read_annotated


@pytest.fixture
def read(write):
    def read(content, task, name="data.txt", **options):
        sentences = read_annotated(write(name, content), task=task, **options)
        return [(s.words, [(*t.spans, t.label) for t in s.targets]) for s in sentences]

    return read


def conllu(*rows):
    return "".join(
        f"{n}\t{w}\t_\t{upos}\t{penn}\t_\t_\t_\t_\t{misc}\n" for n, w, upos, penn, misc in rows
    )


def test_a_hashtag_is_no_comment(read):
    assert read("# sent_id = 1\n#tbt\tO\n#\tO\nfun\tO\n", "ner") == [(["#tbt", "#", "fun"], [])]
    assert read("#tbt HT\n# SYM\n= SYM\n", "pos")[0][0] == ["#tbt", "#", "="]


@pytest.mark.parametrize("gap", ["\t", " ", "", "\n\n", "\n-DOCSTART- -X- O\n"])
def test_any_blank_line_ends_a_sentence(read, gap):
    assert read(f"a\tO\n{gap}\nb\tO\n", "ner") == [(["a"], []), (["b"], [])]


@pytest.mark.parametrize(
    ("tags", "spans"),
    [
        ("I-PER I-PER O I-LOC", [((0, 2), "PER"), ((3, 4), "LOC")]),
        ("I-PER B-PER I-LOC", [((0, 1), "PER"), ((1, 2), "PER"), ((2, 3), "LOC")]),
        ("B-geo-loc I-geo-loc", [((0, 2), "geo-loc")]),
        ("S-A B-A I-A E-A I-A", [((0, 1), "A"), ((1, 4), "A"), ((4, 5), "A")]),
    ],
)
def test_every_tag_scheme_gives_spans(read, tags, spans):
    assert read("".join(f"w {tag}\n" for tag in tags.split()), "ner")[0][1] == spans


@pytest.mark.parametrize(
    "content",
    [
        "Oslo NNP B-NP B-LOC\nis VBZ B-VP O\n",
        "# my own corpus\ntag word\nB-LOC Oslo\nO is\n",
        "1\tOslo\tB-LOC\t-\tme\n2\tis\tO\t-\t-\n",
        "\ufeffToken\tTag\r\nOslo\tB-LOC \r\nis\tO\t\r\n",
    ],
)
def test_the_word_and_tag_columns_are_found(read, content):
    assert read(content, "ner") == [(["Oslo", "is"], [((0, 1), "LOC")])]


@pytest.mark.parametrize("header", ["", "word lemma pos ner\n"])
def test_lemmas_are_not_taken_for_parts_of_speech(read, header):
    assert read(f"{header}Dogs dog NOUN O\n", "pos") == [(["Dogs"], [((0, 1), "NOUN")])]


def test_nested_entities_and_split_mentions(read):
    rows = "d 0 0 Oslo X * - - - - (ORG(GPE*) -\nd 0 1 FC X * - - - - *) -\n"
    assert read(rows, "ner", format="conll2012")[0][1] == [((0, 1), "GPE"), ((0, 2), "ORG")]
    parts = conllu((1, "a", "X", "_", "Entity=(e1[1/2])"), (2, "b", "X", "_", "Entity=(e1[2/2])"))
    assert read(parts, "coref") == [(["a", "b"], [])]


def test_columns_can_be_named_by_number(read):
    found = read("x Oslo B-NP B-LOC\n", "spans", text_column=2, label_column=3)
    assert found == [(["Oslo"], [((0, 1), "NP")])]


def test_ranges_and_empty_nodes_are_no_words(read):
    content = "# text = don't _\n" + conllu(
        ("1-2", "don't", "_", "_", "_"),
        (1, "do", "AUX", "VBP", "_"),
        (2, "n't", "PART", "RB", "_"),
        ("2.1", "go", "VERB", "VB", "_"),
        (3, "_", "X", "NFP", "_"),
    )
    words, targets = read(content, "pos", labels={"X": None, "PART": "ADV"})[0]
    assert (words, targets) == (["do", "n't", "_"], [((0, 1), "AUX"), ((1, 2), "ADV")])
    assert [label for _, label in read(content, "pos", tags="penn")[0][1]] == ["VBP", "RB", "NFP"]


PAIRS = [((0, 1), (0, 2), "0"), ((0, 1), (3, 4), "1"), ((0, 2), (3, 4), "0")]
WORDS = ["her", "dog", "bit", "her"]


@pytest.mark.parametrize(
    "first", ["A=b|Entity=(7(11)|C=d", "Entity=(7-animal-new-x(11-person-giv)"]
)
def test_conllu_brackets_give_each_pair_of_mentions(read, first):
    misc = [first, "Entity=7)", "_", "Entity=(11)"]
    rows = [(n + 1, w, "X", "_", m) for n, (w, m) in enumerate(zip(WORDS, misc, strict=True))]
    assert read(conllu(*rows), "coref") == [(WORDS, PAIRS)]


@pytest.mark.parametrize(
    ("row", "none"),
    [
        ("d 0 {n} {word} NN * - - - me * (ARG0*) {coref}", "-"),
        ("d\t0\t{n}\t{word}" + "\t_" * 8 + "\t{coref}", ""),
        ("d\t0\t{n}\t{word}\tNN\t(NP*)\t-\t-\t-\t_\t*\t{coref}\t0_0_{n}\t94079", "-"),
        ("d\t0\t{n}\t{word}\tNN\t*\t_\t-\t-\t-\t{coref}\tCL0\tNP_S(\t-\t-\t-\t0_0_{n}\t94079", "-"),
        ("{n}\t{word}\t{coref}", "_"),
    ],
    ids=["ontonotes", "litbank", "twiconv-14", "twiconv-18", "three-columns"],
)
def test_each_dialect_of_conll_2012_gives_the_same_pairs(read, row, none):
    cells = enumerate(zip(WORDS, ["(7|(11)", "7)", none, "(11)"], strict=True))
    body = "\n".join(row.format(n=n, word=word, coref=coref) for n, (word, coref) in cells)
    assert read(f"#begin document (d); part 0\n{body}\n#end document\n", "coref") == [
        (WORDS, PAIRS)
    ]


def test_ontonotes_gives_tags_and_entities_too(read):
    cells = [("New", "NNP", "(GPE*"), ("York", "NNP", "*)"), ("won", "VBD", "*")]
    body = "".join(f"d 0 {n} {w} {tag} * - - - - {ne} -\n" for n, (w, tag, ne) in enumerate(cells))
    assert read(body, "ner", format="conll2012")[0][1] == [((0, 2), "GPE")]
    assert read(body, "pos", format="conll2012")[0][1][2] == ((2, 3), "VBD")


def test_jiant_spans_are_positions_not_words(read):
    targets = [{"span1": [2, 3], "span2": [0, 1], "label": ["a", "b"]}]
    [(_, found)] = read(json.dumps({"text": "she said she left", "targets": targets}), "spans")
    assert found == [((2, 3), (0, 1), "a"), ((2, 3), (0, 1), "b")]


@pytest.mark.parametrize(
    ("content", "task", "message"),
    [
        ("a O\nb\n", "ner", "line 2: 1 columns"),
        ("a NN\n", "ner", "line 1: 'NN' is no entity tag"),
        ("a I-PER\nb O\n", "pos", "cannot tell which column"),
        ("1 a B-PER O\n2 b B-ORG B-LOC\n", "ner", "one of: 3, 4"),
        ("s1 a O\ns1 b O\n", "ner", "names the sentence"),
        ("sentence word tag\n1 a O\n2 b O\n", "ner", "put a blank line"),
        (conllu((1, "a", "X", "_", "_")) * 2, "pos", "line 2.*blank line missing"),
        ('{"text": "10\u00a0000 dogs", "targets": []}', "spans", "counted in two ways"),
        ("a O\n", "coref", "hold no coreference"),
        ("a O\n", "nre", "Choose from|Did you mean"),
        (conllu((1, "a", "X", "_", "Entity=(1")), "coref", "line 1: mention 1 does not end"),
        (conllu((1, "a", "X", "_", "Entity=1)")), "coref", "never began"),
        (conllu((1, "a", "X", "_", "_")) + "2 b\n", "pos", "line 2: expected a CoNLL-U row"),
        ('{"text": "a", "targets": [{"span1": [0, 2], "label": "x"}]}', "spans", "not within"),
        ('{"text": "a"}', "spans", "line 1: expected"),
    ],
)
def test_broken_annotations_name_their_line(read, content, task, message):
    with pytest.raises(InputError, match=message):
        read(content, task)
