"""What secrets look like."""

import re
from collections.abc import Iterator

from nyashell.privacy import named_secrets
from nyashell.privacy.named_secrets import accepts_pair, is_distinctive, is_real
from nyashell.privacy.nameless import find_nameless
from nyashell.privacy.rules import Finder, Rule, Span, before, value_of

_QUOTED = (
    r"""\\"(?P<escaped>(?:[^\\\n]|\\[^"]){3,4000}+)\\"|"(?P<double>(?:[^"\\\n]|\\.){3,4000}+)"|"""
    r"""'(?P<single>[^'\n]{3,4000}+)'"""
)
# Up to a space, a closing quote or bracket, or the next pair of a query or connection string.
_BARE = (
    r"""["']?(?P<bare>(?![=>]|[{(\[]+\\?["'])(?:[^\s\0"'&;,<\\)}\]\u3000-\u303f\uff00-\uffef]|[&;,]"""
    r"""(?![\w.-]{1,40} ?\w{0,9}=|[\s"'&]|$)"""
    r"""|<(?!/)|\\(?![nr"\s])|(?<=[^\s=:])["'](?=\w)|[)}\]]{1,3}(?=[\w!@#$%^*+=?-])){3,4000})"""
)
_VALUE = f"(?:{_QUOTED}|{_BARE})"
_NAME = r"(?P<name>[\w.-]{2,50}+)"
_AFTER_PASS = r"(?<=pass )|(?<=word )|(?<=sswd )|(?<=rase )"  # here even a plain word may be a password
_PLAIN_WORD = r"""(?-i:[a-z]++)[\s"']"""  # as in "token expired"
_REST = r"[^\n|;]{0,300}?"  # of one command
_VENDORS = (
    "sk-|sk_|rk_live_|rk_test_|whsec_|ghp_|gho_|ghu_|ghs_|ghr_|github_pat_|glpat-|glrt-|gldt-|glptt-|glsa_|glc_"
    "|xoxb-|xoxp-|xoxa-|xoxr-|xoxs-|xoxc-|xoxd-|xoxe|xapp-|hf_|pypi-|gsk_|xai-|csk-|pplx-|r8_|fw_|nvapi-|AIza|GOCSPX-|ya29."
    "|dop_v1_|doo_v1_|hvs.|hvb.|SG.|shpat_|shpss_|shpca_|sq0atp-|sq0csp-|dckr_pat_|lin_api_|ntn_|sbp_|sntrys_"
    "|sntryu_|tskey-|dp.pt.|dp.st.|pul-|PMAK-|NRAK-|ATATT|rubygems_|figd_|xkeysib-|pscale_|AGE-SECRET-KEY-"
)
# Programs for which -p, or the word after it, is something else.
_OTHER_P = re.compile(r"\b(?:mysql|mariadb|journalctl|systemd-run|docker|podman|git|diff|sudo -u|lsof|ps\b)")


def _real(found: re.Match[str]) -> bool:
    return is_real(value_of(found))


def _not_words(found: re.Match[str]) -> bool:
    return not re.fullmatch(
        r"(?:[a-z]{1,15}\d?[_.-]+)+[a-z]{0,15}\d{0,3}|.*\.(?:py|json|whl|gz)", value_of(found)
    )


RULES = (
    Rule(
        "KEY",
        "-----begin",
        r"-----BEGIN [A-Z\d ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?:\s|\\n){0,40}+"
        r"(?:((?:[^-]|-(?!----)){16,20000}+)(?=-----END)|((?:[\w+/=]{16,}+(?:\s|\\n){0,40}+)+))",
        "-----BEGIN PRIVATE KEY-----\n«MIIBOgIBAAJBAKj34GkxFhD90vcNLYLInFEX\n»-----END PRIVATE KEY-----",
    ),
    Rule(
        "TOKEN",
        _VENDORS.lower(),
        rf"(?:(?<![a-z\d])|(?<=\\n)|(?<=%3D))(?-i:{_VENDORS.replace('.', '[.]')})"
        r"(?=[\w.-]{0,40}?(?:(?-i:[A-Z])|\d\w|[a-z]{16}))[\w.+=-]{11,4000}[\w=-]",
        "pushing with «ghp_" + "a1b2" * 9 + "» failed",
        _not_words,
    ),
    Rule(
        "TOKEN",
        "akia|asia|ltai|akid|npm_|dapi|key-",
        r"(?<![a-z\d])(?-i:A[KS]IA[A-Z\d]{16}|(?:LTAI|AKID)[A-Za-z\d]{12,40}|npm_[A-Za-z\d]{30,60}"
        r"|(?:dapi|key-)[a-f\d]{32})(?![a-z\d])",
        "«AKIA" + "A1B2" * 4 + "» is not authorized",
    ),
    Rule(
        "TOKEN",
        "eyj",
        r"(?<![\w-])(?-i:eyJ)[\w-]{8,}+(?:\.[\w-]*+){1,3}\.[\w-]*",
        "got «eyJhbGciOiJub25lIn0.eyJzdWIiOiIxIn0.c2ln» back",
    ),
    Rule(
        "TOKEN",
        "hooks.slack.com/|/api/webhooks/|telegram.org/bot|/webhookb2/|/bot/v2/hook/|/hooks/catch/"
        "|infura.io/v3/|hc-ping.com/",
        r"(?:hooks.slack.com/\w+/|/api/webhooks/|telegram.org/bot(?=\d)|/webhookb2/"
        r"|/bot/v2/hook/|/hooks/catch/|infura.io/v3/|hc-ping.com/)([\w/:@-]{14,400})",
        "https://hooks.slack.com/services/«T0000/B0000/abcdefghijkl»",
    ),
    Rule(
        "PASSWORD",
        "://",
        r"""://(?:[^\s/:"']{0,100}+:(?!\d+/)([^\s"/]{1,300}|[^\s"@]{1,100})|([\w-]{20,300}+):?)@"""
        r"""(?=[\w\[/])""",
        "postgres://app:«s3cr@t»@localhost/shop",
        _real,
    ),
    Rule(
        "TOKEN",
        "authorization",
        r"""authorization\\?["']?\]?[ ]?(?:=>|[:=,])[ \t\[]{0,8}\\?["']?(?:"""
        r"""(?:digest|oauth|aws4-\S+) ([^\n']{6,4000})|(?:[a-z-]{3,12} +)?([^\s"'\\,\]]{6,4000}))""",
        "curl -H 'Authorization: Bearer «abc.def-123»'",
        lambda found: _real(found) and (is_distinctive(value_of(found)) or "bearer" in found[0].lower()),
    ),
    Rule(
        "TOKEN",
        "bearer",
        r"bearer +([\w.~+/-]{12,4000}=*)",
        "sent Bearer «9f8e7d6c5b4a3f2e»",
        lambda found: is_distinctive(found[1]),
    ),
    Rule(
        "TOKEN",
        "cookie",
        r"""cookie\\?["']?(?:[:=][ \t\[]{0,8}|[ ](?=["']|\S{1,80}=))\\?["']?([\w.-]{1,80}="""
        r"""(?:"[^\s"]*"|[^\n\r"'\\]){3,8000})""",
        "Cookie: «sid=31d4d96e; theme=dark»",
    ),
    Rule(
        "SECRET",
        named_secrets.TRIGGERS,
        rf"""{_NAME}(?P<link>\\?["']?,?\s{{0,40}}(?:\d+ ?\| *)?\\?["']?value\\?["']?[ ]?[:=][ ]?|["'], ?"""
        rf"""(?=["'](?![\w-]{{1,50}}["']:))"""
        rf"""|>\s{{0,40}}<value>|:[ ][|>]-?\r?\n[ ]{{1,40}}){_VALUE}""",
        "- name: DB_PASSWORD\n  value: «hunter22»",
        lambda found: (
            accepts_pair(found) and (found["link"].strip("\"', ") != "" or is_distinctive(value_of(found)))
        ),
    ),
    Rule(
        "SECRET",
        named_secrets.TRIGGERS,
        rf"""{_NAME}\\?["']?\]?(?P<link>[ \t]{{0,40}}+(?:=>|[:?]?=|:(?!:))[ \t]{{0,40}}+|>"""
        rf"""(?=[^<\n]{{3,400}}</)"""
        rf"""|[ ](?:is|was|to):?[ ]|[ \t]{{1,40}}+(?:{_AFTER_PASS}|(?!{_PLAIN_WORD})))"""
        rf"""(?:(?<=:[ ])(?P<phrase>[a-z]+(?:[ ][a-z\d]+){{1,23}})(?=\r?\n|$)"""
        rf"""|(?:(?<==)|(?<==[ ]))(?P<words>[a-z]+(?:[ ][a-z]+){{3,23}})(?=\r?\n|$)|{_VALUE})""",
        'DB_PASSWORD="«correct horse»"',
        accepts_pair,
    ),
    Rule(
        "PASSWORD",
        "password",
        r"password[ '](?:[\w@.'-]{1,40} ){0,5}?(?:[\w@.'-]{1,40}:|\([^()\n]{1,100}\):|is|to) "
        r"['\"]?([^\s'\"]{6,100})['\"]?[ \t\r]*(?=\n|$)",
        "A temporary password is generated for root@localhost: «k9!fjQ2-xw»",
        lambda found: _real(found) and is_distinctive(found[1]) and "/" not in found[1],
    ),
    Rule(
        "PASSWORD",
        "auth|smbclient|lftp|sqlplus|snmp",
        rf"""(?:auth(?:=|\()\(?["'][^"'\n]{{1,80}}["'], ?(?=["'])|smbclient """
        rf"""(?:{_REST} )?-U ?[^\s%]{{1,80}}%"""
        rf"|lftp (?:{_REST} )?-u [^\s,]{{1,80}},|snmp[a-z]+ (?:{_REST} )?(?-i:-[AXc]) ){_VALUE}"
        r"|sqlplus (?:-\w )?\w{1,40}/([^\s@]{3,100})",
        'get(url, auth=("admin", "«hunter22»"))',
        _real,
    ),
    Rule(
        "PASSWORD",
        "7z|rar |openssl enc|rabbitmqctl|secret set",
        rf"(?:(?:7z[ar]?|rar) (?:{_REST} )?(?-i:-p)|openssl enc (?:{_REST} )?-k "
        rf"|rabbitmqctl (?:add_user|change_password) \S+ |secret set {_REST} (?:-b|--body"
        rf"|--value)[ =]){_VALUE}",
        "7z a -p«hunter22» backup.7z data",
        _real,
    ),
    Rule(
        "SECRET",
        "token|secret|credential|api key",
        r"""[a-z ]{5,12}?(?:[\s"':={\[]{1,6}[a-z]{1,15}){1,3}(?<!id)(?<!name)(?<!hash)(?<!commit)(?<!sha)"""
        r"""["']?[:=] ?["']?([a-z\d]{12,400})(?![\w./:-])""",
        "new token created: «40b499302741495f9fd36eca»",
        lambda found: is_distinctive(found[1]) and not re.fullmatch("(?:[A-Z]?[a-z]{2,}+)+", found[1]),
    ),
    Rule(
        "PASSWORD",
        " -p ",  # of any program, if the value is like no port, path or name
        r" -p (?-i:(?=\S{0,64}[a-z])(?=\S{0,64}[A-Z])(?=\S{0,64}\d))"
        r"""['"]?([^\s/.:='"]{8,64})['"]?(?!\S)""",
        "mosquitto_sub -u dev -P «7x53rACDy7» -t a",
        lambda found: (
            _real(found)
            and is_distinctive(found[1])
            and not re.search(r"^(?:[A-Z][a-z]{2,}+){1,4}\d*$|\w[_-]\w{3}", found[1])
        ),
    ),
    Rule(
        "PASSWORD",
        "connect(|connection(|pdo(|mysqli(|login(|credential(|credentials(|credential]::new(",
        r"""(?:(?:login|credentials?)(?:\]::new)?\(|\w+\((?:["'][^"'\n]{1,200}["']|\$?\w+), ?)"""
        rf"""["'][^"'\n]{{1,80}}["'], ?(?:{_QUOTED})""",
        'mysql_connect("localhost", "root", "«hunter22»")',
        _real,
    ),
    Rule(
        "PASSWORD",
        " -u ",  # of any program that is given both a user and -p
        rf" -u [^\s-]\S{{0,80}} (?:\S{{1,80}} ){{0,4}}?-p (?![-/]|[\d:.,/-]+(?:tcp|udp)?(?!\S)|\w+=){_VALUE}",
        "psexec -u admin -p «opensesame» cmd",
        lambda found: _real(found) and not _OTHER_P.search(before(found, 200).rpartition("\n")[2]),
    ),
    Rule(
        "PASSWORD",
        "bundle_",
        r"""bundle_\w+__\w+["']?[=:] ?["']?([^\s:"']{1,80}:[^\s/"']{4,200})""",
        "BUNDLE_GEMS__ACME__COM=«bob:hunter22»",
    ),
    Rule(
        "TOKEN",
        "?code=|&code=|?appid=|&appid=",
        r".\w+=([\w./%-]{16,2000})",
        "/callback?code=«4R6m87iTOv6InGlf»&state=1",
    ),
    Rule(
        "PASSWORD",
        "time code|verification code|recovery code|backup code|security code|2fa code|mfa code",
        r"\w+ code(?: is)?:? ((?=[a-z-]*\d)[a-z\d-]{6,40})",
        "Your one-time code is «483920»",
    ),
    Rule(
        "TOKEN",
        ":aa",
        r"(?<=\d{8}):((?-i:AA)[\w-]{30,40})",  # a Telegram bot's
        "1234567890:«AAabcdefghijklmnopqrstuvwxyz0123456»",
    ),
    Rule(
        "PASSWORD",
        "密码|密钥|口令|令牌",
        r"..[ ]?[:=是为\uff1a][ ]?([!-~]{4,400})",
        "数据库密码是«hunter22»",
        _real,
    ),
    Rule(
        "PASSWORD",
        "identified |password",
        r"(?:identified (?:with \w+ )?by|password) '([^'\n]{1,400})'",
        "CREATE USER app IDENTIFIED BY '«opensesame»';",
        lambda found: _real(found) and not before(found, 1).isalnum(),
    ),
    Rule(
        "PASSWORD",
        "mysql|mariadb",
        rf"\w+ (?:{_REST} )?(?-i:-p){_VALUE}",
        "mysql -u root -p«hunter22» shop",
        _real,
    ),
    Rule(
        "PASSWORD",
        "sshpass|login |cqlsh|cypher-shell|rabbitmqadmin|mongo|redis-cli"
        "|ldap|sqlcmd|ipmitool|zip |keygen|htpasswd",
        rf"(?:sshpass -p ?|(?:login|cqlsh|cypher-shell|rabbitmqadmin"
        rf"|mongo(?:sh|dump|restore|export|import)?) (?:{_REST} )?(?-i:-p) (?![\d:]+\s)"
        rf"|redis-cli (?:{_REST} )?(?:-a|auth) |ldap[a-z]+ (?:{_REST} )?(?-i:-w) "
        rf"|(?:sqlcmd|ipmitool|zip) (?:{_REST} )?(?-i:-P) |keygen (?:{_REST} )?(?-i:-[NP]) "
        rf"|htpasswd -(?:(?=\w*n)\w*b\w*|\w*b\w* \S+) \S+ )(?!-[a-z-]+\b(?![^\s=])){_VALUE}",
        "redis-cli -n 2 -a «hunter22» ping",
        _real,
    ),
    Rule(
        "PASSWORD",
        " -u| --user| --proxy-user|auth|creds|credentials|login",
        r"""(?: -u ?| --(?:proxy-)?user[ =]|(?<=-)(?:auth|creds|credentials|login)[ =])"""
        r"""(?:"[^\s:"]{0,80}:([^"\n]{3,400})"|'[^\s:']{0,80}:([^'\n]{3,400})'"""
        r"""|[^\s:]{0,80}:(?!//)([^\s"']{3,400}))""",
        "curl -u admin:«hunter22» localhost",
        lambda found: _real(found) and not re.search(r"(\b\w+):\1$|\d:\d+$| \+%", found[0]),  # not user:group
    ),
    Rule(
        "PASSWORD",
        "http |https |xh |ab |hey |mc alias set |mc config host add |wpa_passphrase |net use|community ",
        rf"(?<![\w./-])(?:(?:https?|xh|ab|hey) (?:{_REST} )?-a [^\s:]{{1,80}}:"
        rf"|mc (?:alias set|config host add)(?: \S+){{3}} |wpa_passphrase \S+ |net user \S+ "
        rf"|net use {_REST}/user:\S+ |(?<=snmp-server )community )(?![/*]){_VALUE}",
        "mc alias set s3 http://localhost:9000 admin «hunter22»",
        _real,
    ),
    Rule(
        "PASSWORD",
        "community|login|auth ",
        r"""(?:(?:community|login)["']? ?[ =:] ?|(?-i:AUTH) \w{1,40} )["']?([a-z\d]{8,200}+)(?![^\s"'])""",
        "sonar-scanner -Dsonar.login=«7x53rACDy7»",
        lambda found: not re.fullmatch(r"(?:[A-Z]?[a-z]{2,}+|[A-Z]{2,}+(?![a-z]))*\d*", found[1]),
    ),
    Rule(
        "SECRET",
        "rdp |put-parameter|secretsmanager|secret id|composer config|bundle config|codecov",
        rf"(?:rdp (?:{_REST} )?/p:|(?:put-parameter|secretsmanager) {_REST}--(?:value|secret-string)[ =]"
        rf"|secret id +[=:] +|composer config {_REST}(?:oauth|token|bearer)\.\S+ |codecov (?:{_REST} )?-t "
        rf"|bundle config {_REST}(?=[^\s:]{{1,80}}:[^\s/]{{6}}))(?!file://){_VALUE}",
        "xfreerdp /u:dev /p:«hunter22» /v:desk",
        _real,
    ),
    Rule(
        "PASSWORD",
        "echo ",
        rf"echo (?:-n )?{_VALUE} ?\| ?(?:sudo (?-i:-S)|(?:sudo )?chpasswd|{_REST}--(?:password-stdin|stdin"
        rf"|with-token))",
        "echo «hunter22» | sudo -S true",
        _real,
    ),
    Rule(
        "PASSWORD",
        ":5432:|:*:",
        r":(?:5432|\*):(?!-?\d+:)[\w*-]{1,64}:[\w*-]{1,64}:(\S{3,400})",  # .pgpass
        "localhost:5432:shop:app:«hunter22»",
    ),
    Rule(
        "PASSWORD",
        "$1$|$2a$|$2b$|$2y$|$5$|$6$|$7$|$8$|$9$|$y$|$p$|$apr1$|$argon2|$scrypt|$pbkdf2|$krb5|{ssha",
        r"(?:\$[\w-]{1,16}\$|\{ssha\d*\})[\w./$=,+*@-]{20,4000}(?::[\da-f$]{32,4000})?",
        "root:«$6$salt$0123456789abcdefghijkl»:19000:0",
    ),
)
_FINDER = Finder(RULES)
_GO_DSN = re.compile(r"@(?:tcp|unix)\(")


def find_secrets(text: str) -> Iterator[Span]:
    named = list(_FINDER.find(text))
    yield from named
    for address in _GO_DSN.finditer(text):
        if login := re.search(r"\w:([^\s:]+)$", before(address, 100)):
            yield address.start() - len(login[1]), address.start(), "PASSWORD"
    yield from find_nameless(text, {span[:2] for span in named})
