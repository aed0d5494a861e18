from nyashell.cli.table import Command, option

COMMAND = Command(
    "setup",
    "choose a model: hosted, on a server of your own, or embedded",
    (option("--file", metavar="PATH", help="embed this GGUF file, with no questions"),),
)
