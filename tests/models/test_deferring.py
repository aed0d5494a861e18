import subprocess
import sys

import pytest

PROGRAM = """
import sys
from nyashell.models.adapters.deferring import defer_sdk_types
defer_sdk_types()
from {sdk} import {client}
{client}(api_key="none")
print(sum(name.startswith("{sdk}.types.") for name in sys.modules))
from {sdk}.types import *
from {sdk} import *
print(sum(name.startswith("{sdk}.types.") for name in sys.modules))
print(RateLimitError.__name__, APIError.__name__)
"""


@pytest.mark.parametrize(("sdk", "client"), [("openai", "AsyncOpenAI"), ("anthropic", "AsyncAnthropic")])
def test_a_client_loads_without_most_types_and_the_rest_still_imports(sdk, client):
    program = PROGRAM.format(sdk=sdk, client=client)
    few, many, *names = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert int(few) < int(many) * 0.7
    assert names == ["RateLimitError", "APIError"]
