"""One module a step: a ``layout``, its actions and callbacks, and ``wire`` to register them."""
