"""SQL, with the backslash and dot commands of its clients."""

import re

from nyashell.risk.languages import Findings
from nyashell.risk.verdict import Level, Verdict, unclassified

_COMMENT = r"--[^\n]*|/\*(?!!)(?:[^*]|\*(?!/))*+(?:\*/)?"
# Servers disagree on whether a backslash escapes a quote, so both readings are rated.
_QUOTED = [
    re.compile(rf"""{_COMMENT}|'[^']*'|"[^"]*"|`[^`]*`"""),
    re.compile(rf"""{_COMMENT}|'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+"|`[^`]*`""", re.DOTALL),
]
_CLIENT_COMMAND = re.compile(r"(?m)\\(?:[!?]|[A-Za-z]+)[^\n\\;]*|^[ \t]*\.[a-z]+[^\n]*")
_CLIENT_READS = re.compile(
    r"\\(?:d[A-Za-z]*|l|list|x|z|a|t|c|q|h|\?|conninfo|timing|pset|connect|encoding|echo|s[fv]|watch)\b[^|`]*"
    r"|\\[Ggs]\s*|\.(?:tables?|schema|fullschema|indexes|indices|databases|dbinfo|dump|headers?|mode|show"
    r"|width|timer|stats|quit|exit|help|separator|nullvalue)\b.*"
)
_READING = re.compile(
    r"(?:select|show|describe|desc|explain|with|values|table|from|use|exists|summarize|help|list|status"
    r"|check table|checksum table|begin|start transaction|rollback|commit|go|quit|exit"
    r"|set (?!global|persist|password|default role|cluster|@@global)"
    r"|copy\b.*\bto stdout"
    r"|pragma (?:\w+\.)?(?:\w+_(?:x?info|list|check|count|options) ?(?:\(.*\))?"
    r"|(?!optimize|wal_checkpoint|incremental_vacuum|shrink_memory)\w+)$)(?!\w(?<! \w))"
)
_CHANGING = re.compile(
    r"(?:insert|update|delete|merge|replace|upsert|create|alter|grant|revoke|comment|rename|vacuum|analyze"
    r"|reindex|refresh|cluster|optimize|repair|flush|kill|lock|set|reset|copy|load|import|pragma|checkpoint"
    r"|backup|start|stop|notify)\b"
)
_LOSING = re.compile(
    r"^(?:drop|truncate|purge|reset (?:master|binary|slave|replica)|restore|shutdown)\b"
    r"|^alter\b.*\b(?:drop(?! (?:not null|default))|truncate|delete where)\b"
    r"|^create or replace (?:table|database)"
    r"|^do\b.*\b(?:drop|truncate)\b|^insert overwrite|\bpg_drop_replication_slot\b"
)
_ROW_CHANGE = re.compile(r"(?:^|[()] ?|\banalyze )(delete|update|insert|merge)\b(?! ?\()")
_CALL = re.compile(r"(?<!with )(?<!recursive )(?<! as )\b(\w++) ?\(")
_EVERY_ROW = re.compile(r"\bwhere (?:true|1|1 ?= ?1)$")
_PURE_CALL = re.compile(
    r"select|from|where|and|or|not|in|exists|any|all|as|on|join|using|over|filter|values|by|when|then|else|case"
    r"|having|union|except|intersect|lateral|group|between|like|distinct|explain|with|materialized|limit|copy"
    r"|count\w*|sum\w*|avg|min|max|round|floor|ceil\w*|abs|mod|pow\w*|sqrt|ln|log|rand\w*|greatest|least|trunc"
    r"|coalesce|nullif|ifnull|isnull|nvl|if|iif|cast|convert|extract|now|age|today|getdate|cur(?:date|time)"
    r"|current_\w+|date\w*|time\w*|strftime|julianday|unix\w+|from_unixtime|to_?[a-z_]+|year|month|week|day|hour"
    r"|lower|upper|length|\w+_length|len|left|right|[lrb]?trim|[lr]pad|substr\w*|concat\w*|replace|split_part"
    r"|position|instr|format\w*|printf|regexp_\w+|md5|hex|encode|decode|typeof|\w+_agg|group_concat|array\w*"
    r"|unnest|jsonb?_\w+|row\w*|rank|dense_rank|lag|lead|ntile|\w+_value|percentile_\w+|quantile\w*|median"
    r"|stddev\w*|uniq\w*|generate_series|version|\w+_version|database|user|schema|uptime|top|interval"
    r"|numeric|decimal|n?varchar|char|read_(?:csv|json|parquet)\w*|has_\w+_privilege|\w+_description"
    r"|inet_\w+|pg_(?:get|is|last|current|blocking|ls|stat_get)_\w+|pg_\w+_(?:size|diff|time|pid)"
    r"|pg_size_pretty|pg_typeof|pragma_\w+"
)
_DROPS = Verdict(
    Level.HIGH, "drops or empties database objects", destructive=True, safer="dump them to a file first"
)


def read(text: str) -> Findings:
    for quoted in _QUOTED[: 1 + ("\\" in text)]:
        bare = quoted.sub(lambda found: " " if found[0][0] in "-/" else " _ ", text)
        for command in map(str.strip, _CLIENT_COMMAND.findall(bare)):
            if not _CLIENT_READS.fullmatch(command):
                yield unclassified("runs a command of the database client")
                if shell := re.match(r"(?:\\!|\.shell|\.system)(.*)", command):
                    yield shell[1]
        for statement in re.split(
            r";|\ngo\b", re.sub(r"/\*!\d*", " ", _CLIENT_COMMAND.sub(";", bare)).lower()
        ):
            if statement := " ".join(statement.split()).lstrip("( "):
                yield _statement(statement)


def _statement(statement: str) -> Verdict:
    if statement.startswith("explain") and "analy" not in statement:
        return Verdict(Level.LOW, "only reads from a database")
    if _LOSING.search(statement):
        return _DROPS
    changes = list(_ROW_CHANGE.finditer(statement))
    if verbs := [change for change in changes if change[1] in ("delete", "update")]:
        if not _has_condition(statement[verbs[-1].end() :]):
            safer = "add a WHERE clause, and try it in a SELECT first"
            return Verdict(Level.HIGH, f"{verbs[-1][1]}s every row of a table", destructive=True, safer=safer)
        return Verdict(Level.MEDIUM, f"{verbs[-1][1]}s rows", destructive=True)
    if _READING.match(statement) and not changes and not re.search(r"\binto\b", statement):
        calls = [] if statement.startswith(("pragma", "show")) else _CALL.findall(statement)
        if unknown := next((name for name in calls if not _PURE_CALL.fullmatch(name)), None):
            return unclassified(f"calls the database function {unknown[:40]}")
        return Verdict(Level.LOW, "only reads from a database")
    if changes or _CHANGING.match(statement) or _READING.match(statement):
        return Verdict(Level.MEDIUM, "changes a database")
    return unclassified("no rule covers this SQL")


def _has_condition(rest: str) -> bool:
    """A WHERE of the statement's own, not a subquery's."""
    depth = 0
    for token in re.findall(r"[()]|\bwhere\b", rest):
        depth += (token == "(") - (token == ")")
        if depth < 0:
            break
        if token == "where" and not depth:
            return not _EVERY_ROW.search(rest)
    return False
