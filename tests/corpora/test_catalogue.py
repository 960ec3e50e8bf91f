import functools
import gzip
import hashlib
import http.server
import threading
import zipfile

import pytest

from layershift import InputError, read_annotated, read_texts
from layershift.config import ReadOptions, Source
from layershift.corpora import catalogue, download
from layershift.corpora.catalogue import Entry, PinnedFile
from layershift.corpora.download import fetch
from layershift.corpora.texts import TextStream


def entry(content, origin, **more):
    pinned = PinnedFile(
        path="c/a.txt", origin=origin, sha256=hashlib.sha256(content).hexdigest(), **more
    )
    return Entry(name="c", description="", licence="", citation="", files=[pinned])


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("LAYERSHIFT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{httpd.server_port}"
        httpd.shutdown()


def test_a_download_is_checked_and_then_cached(server, write):
    served = write("a.txt", "right")
    with pytest.raises(InputError, match="another hash"):
        fetch(entry(b"other", f"{server}/a.txt"))
    fetch(entry(b"right", f"{server}/a.txt"))
    served.unlink()
    assert fetch(entry(b"right", f"{server}/a.txt"))[0].path.read_bytes() == b"right"


def test_a_cut_download_leaves_nothing_and_a_damaged_one_is_fetched_again(server, write):
    write("a.txt", "rig")
    with pytest.raises(InputError, match="run again"):
        fetch(entry(b"right", f"{server}/a.txt"))
    write("a.txt", "right")
    fetch(entry(b"right", f"{server}/a.txt"))[0].path.write_bytes(b"wrong")
    assert fetch(entry(b"right", f"{server}/a.txt"))[0].path.read_bytes() == b"right"


def test_a_download_is_tried_again_while_the_server_is_busy(server, write, monkeypatch):
    answers, serve = [429, 503, 502], http.server.SimpleHTTPRequestHandler.do_GET
    monkeypatch.setattr(download, "_BACKOFF_SECONDS", 0)
    monkeypatch.setattr(
        http.server.SimpleHTTPRequestHandler,
        "do_GET",
        lambda request: request.send_error(answers.pop()) if answers else serve(request),
    )
    write("a.txt", "right")
    assert fetch(entry(b"right", f"{server}/a.txt"))[0].path.read_bytes() == b"right"
    answers += [500] * 9
    with pytest.raises(InputError, match="the server answered 500"):
        fetch(entry(b"other", f"{server}/a.txt"))


def test_a_failed_download_points_to_the_mirror(server):
    with pytest.raises(InputError, match=r"Cannot download.*DIR/c/a.txt.*LAYERSHIFT_MIRROR"):
        fetch(entry(b"x", f"{server}/gone.txt"))


def test_the_mirror_comes_first_compressed_or_not_and_is_checked(
    server, write, tmp_path, monkeypatch
):
    monkeypatch.setenv("LAYERSHIFT_MIRROR", str(tmp_path / "mirror"))
    write("mirror/c/a.txt.gz", gzip.compress(b"right"))
    [file] = fetch(entry(b"right", f"{server}/gone.txt"))
    assert (file.name, list(file.lines())) == ("c/a.txt", [(1, "right")])
    with pytest.raises(InputError, match="hash differs"):
        fetch(entry(b"other", f"{server}/gone.txt"))


def test_pip_fetches_a_wheel_and_its_members_are_read(tmp_path, monkeypatch):
    wheel = tmp_path / "toy-1.0-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("toy/a.txt", "inside")
        archive.writestr(
            "toy-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: toy\nVersion: 1.0\n"
        )
        archive.writestr("toy-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\n")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    [file] = fetch(entry(wheel.read_bytes(), "toy==1.0", members="toy/*.txt"))
    assert file.path.read_text() == "inside"
    with pytest.raises(InputError, match="pip said"):
        fetch(entry(b"", "toy==2.0", members="toy/*.txt"))


@pytest.mark.parametrize("name", catalogue.names())
def test_every_entry_is_pinned_and_credited(name):
    found = catalogue.entry(name)
    assert found.files and found.licence and found.citation
    assert all(len(f.sha256) == 64 or f.origin == "bundled" for f in found.files)
    ReadOptions(**found.options)


@pytest.mark.parametrize(
    ("corpus", "task", "counts"),
    [
        ("ewt-dev ewt-test", "pos", {"sentences": 4078, "words": 50_241}),
        ("gum-dev gum-test", "coref", {"words": 56_516}),
        ("ritter-pos", "pos", {"sentences": 787, "words": 15_185}),
        ("tweebank-train tweebank-dev tweebank-test", "pos", {"sentences": 3550, "words": 55_607}),
        ("uner-ewt-dev uner-ewt-test", "ner", {"sentences": 4078, "targets": 2054}),
        ("uner-pud", "ner", {"sentences": 1000, "targets": 1075}),
        ("wikigold", "ner", {"sentences": 1696}),
        ("wnut16-train", "ner", {"sentences": 2394}),
        ("wnut16-dev", "ner", {"sentences": 1000}),
        ("wnut16-test", "ner", {"sentences": 3850}),
        ("wnut17-train", "ner", {"sentences": 3394}),
        ("wnut17-dev wnut17-test", "ner", {"sentences": 1009 + 1287}),
        ("btc-train btc-test", "ner", {"sentences": pytest.approx(9340, abs=5)}),
        ("tweebank-ner-train tweebank-ner-dev tweebank-ner-test", "ner", {"sentences": 3550}),
        ("bc5cdr-train bc5cdr-dev bc5cdr-test", "ner", {"sentences": 12_030}),
        ("ontogum-written", "coref", {"sentences": 2603, "mentions": 7156}),
        ("ontogum-written-train ontogum-written-test", "coref", {"sentences": 2603}),
        ("ontogum-spoken", "coref", {"sentences": 3200, "mentions": 5925}),
        ("litbank", "coref", {"sentences": 1274, "mentions": 4169}),
    ],
)
def test_annotated_corpora_read_with_their_published_counts(mirror, corpus, task, counts):
    read = list(read_annotated(corpus=corpus.split(), task=task))
    found = {key: sum(len(getattr(s, key)) for s in read) for key in counts if key != "sentences"}
    assert {key: found.get(key, len(read)) for key in counts} == counts


def test_the_two_layouts_of_one_ontogum_document_agree(mirror):
    def mentions(pattern):
        sentences = read_annotated(mirror / pattern, task="coref")
        return [s.words[start:stop] for s in sentences for start, stop in s.mentions]

    assert mentions("ontogum_conll/*") == mentions("ontogum/GUM_news_iodine*") != []


def test_both_releases_of_twiconv_read(mirror):
    for path in mirror.glob("twiconv_masked/*"):
        assert any(sentence.mentions for sentence in read_annotated(path, task="coref"))


@pytest.mark.parametrize(
    ("corpus", "count"),
    [
        ("sst2-train", 6920),
        ("custrev", 3771),
        ("imdb-train", 1707),
        ("tweeteval-test", 6347),
        ("snli-train", 1666),
        ("snli-revised-test", 1600),
        ("breaking-nli", 8193),
        ("tico19-fr", 3071),
        ("fdu-mtl-baby", 1900),
        ("fdu-mtl-dvd", 2000),
        ("fdu-mtl-mr", 2000),
        ("crisislex-t6-sandy", 10_008),
        ("crisislex-t6-west-texas", 10_006),
        ("stance-abortion", 933),
        ("stance-climate", 564),
    ],
)
def test_labelled_corpora_read_whole(mirror, corpus, count):
    assert sum(1 for _ in read_texts(corpus=corpus)) == count


def test_a_label_map_adds_to_the_catalogues():
    sentences = read_annotated(corpus="sample-tweets-test", labels={"NOUN": "N"})
    assert {"N", "NOUN", "X"} & {t.label for s in sentences for t in s.targets} == {"N"}


def test_the_shipped_sample_has_all_three_tasks_and_says_what_it_is():
    for name in ("sample-standard-train", "sample-standard-test", "sample-tweets-test"):
        assert "model-labelled" in fetch(catalogue.entry(name))[0].path.read_text(encoding="utf-8")
        for task, labels in {
            "pos": {"NOUN"},
            "ner": {"PER", "LOC", "ORG"},
            "coref": {"0", "1"},
        }.items():
            assert labels <= {
                t.label for s in read_annotated(corpus=name, task=task) for t in s.targets
            }


@pytest.mark.parametrize(
    ("corpus", "texts", "classes"),
    [
        ("clinc150-val", 3000, 150),
        ("clinc150-oos-test", 1000, 1),
        ("hint3-curekart-test", 991, 21),
        ("sib200-tha-test", 204, 7),
        ("crisislex-t26-boston", 913, 6),
    ],
)
def test_labelled_corpora_read_with_their_classes(mirror, corpus, texts, classes):
    labels = [text.label for text in TextStream(Source(corpus=corpus))]
    assert (len(labels), len(set(labels))) == (texts, classes)
