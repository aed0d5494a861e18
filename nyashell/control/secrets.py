"""Prepares a redactor where no idle shell can be asked for its variables."""

from collections.abc import Mapping

from nyashell.config.settings import Settings
from nyashell.models.providers import secrets_in
from nyashell.privacy.redactor import Redactor


def teach(redactor: Redactor, settings: Settings, variables: Mapping[str, str]) -> None:
    redactor.configure(settings.privacy.patterns, settings.privacy.exceptions)
    redactor.learn_variables(variables)
    for key in secrets_in(settings, variables):
        redactor.learn(key)
