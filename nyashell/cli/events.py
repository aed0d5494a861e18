"""``nyashell +events``."""

import sys
from argparse import Namespace

from nyashell.cli.pane import reported, seconds
from nyashell.cli.status import Status
from nyashell.panes.actions import require_enabled
from nyashell.panes.calls import TimedOutError
from nyashell.panes.scope import caller_scope
from nyashell.panes.subscription import Data, Subscription


def main(arguments: Namespace) -> int:
    with reported():
        require_enabled(scope := caller_scope())
        pane_id = None if arguments.pane is None else scope.pane(arguments.pane).pane

        def wanted(event: str, data: Data) -> bool:
            return event in (arguments.event or [event]) and pane_id in (None, data["pane_id"])

        subscription = Subscription(scope, wanted, once=arguments.once, output=sys.stdout.fileno())
        if not subscription.stream(seconds(arguments.timeout)) and arguments.once:
            raise TimedOutError("no event came in time")
    return Status.DONE
