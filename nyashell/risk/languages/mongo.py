"""The MongoDB shell's JavaScript: it only reads if every call in it is known to."""

import re

from nyashell.risk.languages import Findings
from nyashell.risk.verdict import Level, Verdict, unclassified

_STRING = re.compile(r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\"""")
_LOSING = re.compile(r"\.(?:drop\w*|shutdownServer)\s*\(|\.(?:deleteMany|remove)\s*\(\s*(?:\{\s*\}\s*)?\)")
_READING = re.compile(
    r"find|findOne|count\w*|estimatedDocumentCount|distinct|aggregate|explain|limit|skip|sort|pretty|toArray"
    r"|forEach|map|get[A-Z]\w*|list[A-Z]\w*|print\w*|\w*[sS]tats|\w*[sS]tatus|\w+Size|\w+Info|version|hello"
    r"|isMaster|conf|config|currentOp|stringify|log|ObjectId|ISODate|Date|function"
)
_READING_COMMAND = re.compile(
    r"""\.(?:admin|run)Command\(\s*\{?\s*(['"]?)(?:ping|hello|list\w+|\w+(?:Status|Stats|Info)|get\w+)\b"""
)


def read(script: str) -> Findings:
    bare = _STRING.sub("_", _READING_COMMAND.sub(r".find(\1", script))
    if _LOSING.search(bare) or re.search(r"\bdropDatabase\b['\"]?\s*:", script):
        yield Verdict(
            Level.HIGH, "drops or empties collections", destructive=True, safer="run mongodump first"
        )
    elif re.search(r"\$(?:out|merge)\b|[\]`]\s*\(|`", script) or bare.lstrip().startswith("$"):
        yield unclassified("the script may change a database")
    elif not all(map(_READING.fullmatch, re.findall(r"\b(\w++)\s*\(", bare))):
        deletes = bool(re.search(r"[dD]elete|remove", bare))
        yield Verdict(Level.MEDIUM, "the script may change a database", classified=False, destructive=deletes)
