"""What column names say."""

import re

from mrclassify.column_names import plain_name

# The surest names first: a table with both `label` and `type` is labelled by the former.
_LABEL_NAMES = (
    {"label", "labels", "标签", "標籤"},
    {"class", "target", "类别", "分类", "類別", "分類"},
    {"category", "sentiment", "topic", "intent", "polarity", "species", "outcome", "情感", "类型", "主题"},
    {"y", "cat", "tag", "type", "genre"},
)
_TEXT_NAMES = {
    *("text", "texts", "content", "body", "title", "headline", "review", "comment", "message", "sentence"),
    *("document", "doc", "tweet", "description", "abstract", "article", "question", "query", "sms"),
    *("文本", "内容", "正文", "标题", "评论", "句子", "新闻", "內容", "標題", "評論"),
}
_ID_NAMES = {"id", "rowid", "docid", "uuid", "编号", "序号"}
# The first three are what pandas and R call a saved index.
_ROW_NUMBER_NAMES = {"", "unnamed:0", "indexlevel0", "index", "no", "no."}


def label_columns(names: dict[int, str], ranks: int = len(_LABEL_NAMES)) -> list[int]:
    """The columns that bear the surest name for a label."""
    for rank in _LABEL_NAMES[:ranks]:
        if found := [column for column, name in names.items() if plain_name(name) in rank]:
            return found
    return []


def suggests_label(name: str) -> bool:
    return _has_word(name, set().union(*_LABEL_NAMES[:3]))


def suggests_text(name: str) -> bool:
    return _has_word(name, _TEXT_NAMES)


def is_usual(name: str) -> bool:
    """Whether this is, in full, a usual name for a label or a text."""
    return plain_name(name) in _TEXT_NAMES.union(*_LABEL_NAMES[:3])


def is_id(name: str) -> bool:
    if suggests_label(name):
        return False
    return (
        plain_name(name) in _ID_NAMES or re.fullmatch(r"\w+([_ ](?i:id)|(?<=[a-z])I[dD])", name) is not None
    )


def is_row_number(name: str) -> bool:
    return plain_name(name) in _ROW_NUMBER_NAMES


def could_be_name(cell: str) -> bool:
    """Whether a cell is short and bare enough to name a column."""
    bare = len(cell.encode()) <= 32 and re.fullmatch(r"[\w #()/:.-]*", cell) and not cell.endswith(".")
    return bool(bare) and len(cell.split()) <= 3 and not cell.isdecimal()


def _has_word(name: str, known: set[str]) -> bool:
    words = re.finditer(r"[A-Z]?[a-z]+|[A-Z]+|[^\x00-\x7f]{2}$", name)
    return could_be_name(name) and any(word[0].lower() in known for word in words)
