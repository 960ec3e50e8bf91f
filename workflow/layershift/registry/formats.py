"""The file formats. A new one is a reader, and an entry here."""

from typing import NamedTuple

_COLUMNS = ("text_column", "pair_column", "label_column", "group_column", "where")


class Format(NamedTuple):
    """`options` are those that only some formats take. Documents are split into sentences."""

    reader: str
    suffixes: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    holds_documents: bool = False
    names_documents: bool = True  # whether a record's group is withheld with it from training


TEXT_FORMATS = {
    "lines": Format("layershift.corpora.readers.lines:read_lines"),
    "whole_file": Format("layershift.corpora.readers.lines:read_whole_file"),
    "labelled_lines": Format("layershift.corpora.readers.lines:read_labelled_lines"),
    # Any sample has a sentence of almost every chapter, so of a book only paragraphs are withheld.
    "book": Format(
        "layershift.corpora.readers.book:read_book", holds_documents=True, names_documents=False
    ),
    "pubmed": Format(
        "layershift.corpora.readers.pubmed:read_pubmed", (".xml",), holds_documents=True
    ),
    "table": Format(
        "layershift.corpora.readers.table:read_table", (".csv", ".tsv", ".tab"), _COLUMNS
    ),
    "jsonl": Format(
        "layershift.corpora.readers.json_records:read_json_lines", (".jsonl", ".ndjson"), _COLUMNS
    ),
    "json": Format(
        "layershift.corpora.readers.json_records:read_json", (".json",), (*_COLUMNS, "split")
    ),
    "twitter_archive": Format(
        "layershift.corpora.readers.twitter:read_archive", (".js",), _COLUMNS
    ),
    "xlsx": Format(
        "layershift.corpora.readers.workbook:read_workbook",
        (".xlsx", ".xlsm"),
        (*_COLUMNS, "sheet"),
    ),
    "parquet": Format("layershift.corpora.readers.arrow:read_parquet", (".parquet",), _COLUMNS),
    "dataset": Format(
        "layershift.corpora.readers.arrow:read_dataset",
        options=(*_COLUMNS, "split", "subset", "revision"),
    ),
    "pubtator": Format(
        "layershift.corpora.readers.pubtator:read_pubtator", (".pubtator",), holds_documents=True
    ),
    "tmx": Format("layershift.corpora.readers.tmx:read_tmx", (".tmx",), _COLUMNS),
    "history": Format("layershift.corpora.readers.history:read_history"),
}
ANNOTATED_SUFFIXES = (".conllu", ".conll", ".iob", ".iob2", ".bio")
ANNOTATED_FORMATS = {
    "conllu": Format("layershift.corpora.annotated.conllu:read_conllu"),
    "columns": Format("layershift.corpora.annotated.columns:read_columns"),
    "conll2012": Format("layershift.corpora.annotated.conll2012:read_conll2012"),
    "jiant": Format("layershift.corpora.annotated.jiant:read_jiant"),
}
