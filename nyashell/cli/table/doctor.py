from nyashell.cli.table import JSON, Command

COMMAND = Command("doctor", "check the shell, models, database and more, and say how to fix each", (JSON,))
