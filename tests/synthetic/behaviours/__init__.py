"""Everything that a seed can switch on. A new behaviour is one function in one of these modules."""

from tests.synthetic.behaviours import (
    actions,
    basics,
    computed,
    errors,
    filters,
    identity,
    keys,
    lifecycle,
    members,
    order,
    relations,
    updates,
)

# Those that add resources and fields come before those that build on them.
_MODULES = (relations, keys, identity, updates, lifecycle, actions, computed, filters, order, members, basics, errors)

BEHAVIOURS = [behaviour for module in _MODULES for behaviour in module.behaviours]
