"""The algebra of actions: one thing to do to a row or under it, which can be worded once and done to many rows."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from reapipe.model import lexicon
from reapipe.model.values import as_list, same
from reapipe.tasks.generator.call_templates import CallTemplate
from reapipe.tasks.generator.columns import is_title
from reapipe.tasks.generator.describing import Describer
from reapipe.tasks.generator.draft import Draft
from reapipe.tasks.generator.edits import Edit, choose_edit, is_redundant, row_to_imitate, with_matching_email
from reapipe.tasks.generator.english import quoted, series
from reapipe.tasks.generator.phrases import change_clause, creation_clause, literally
from reapipe.tasks.generator.selections import One
from reapipe.tasks.generator.unfair import UnfairTask, require
from reapipe.tasks.generator.views import RowView
from reapipe.tasks.generator.writes import change, create, is_done


class Action(NamedTuple):
    template: CallTemplate
    edits: Sequence[Edit]

    @property
    def shape(self) -> str:
        """Such as `update`, or `create with (search)` if a value must be looked up."""
        sources = (
            (edit.source.shape, isinstance(next(iter(as_list(edit.value)), None), RowView))
            for edit in self.edits
            if edit.source
        )
        found = sorted(
            f"{'link' if is_row else 'copy'}({shape})" for shape, is_row in sources if shape != "name" or not is_row
        )
        return " ".join([self.template.kind, *found])

    def is_done(self, row: RowView) -> bool:
        return self.template.kind == "update" and bool(self.edits) and all(is_done(edit, row) for edit in self.edits)

    def do(self, draft: Draft, row: RowView | None) -> RowView | None:
        """Do it to a row, or under one. Gives the row that it creates."""
        if self.template.kind == "create":
            return create(draft, self.template, row, self.edits)
        assert row, "only a create has no anchor"
        require(not any(is_redundant(edit, row) for edit in self.edits))
        change(draft, self.template, row, self.edits)
        return None

    def clause(self, draft: Draft, of: One | str | None) -> str:
        """Such as `archive the project "Atlas"`, or `add a comment to it, with the body "Done"`."""
        literals = [f"{quoted(name)} as {literally(value)}" for name, value in self.template.literals]
        return self._clause(draft, of) + (f", sending {series(literals)}" if literals else "")

    def _clause(self, draft: Draft, of: One | str | None) -> str:
        (template, edits), subject = self, draft.narrator.refer(of) if isinstance(of, One) else of
        table, verb = draft.view.tables[template.table], draft.facts.recorded.verb(template)
        draft.tables.add(table.name)
        if template.kind == "create" and template.anchor == template.table:
            require(verb in lexicon.COPYING_VERBS and not edits)
            return f"make a copy of {subject}"
        if template.kind == "create":
            place = (draft.view.tables[template.anchor], subject) if template.anchor and subject else None
            return creation_clause(draft.narrator, table, verb, edits, place)
        if (template.kind == "delete" or verb == "delete") and draft.facts.recorded.deletes_both_ways(table.name):
            return (
                f"permanently delete {subject}"
                if template.kind == "delete"
                else f"delete {subject}, but not permanently"
            )
        if template.kind == "delete" or (verb and not template.fields):
            return f"{'delete' if template.kind == 'delete' else verb} {subject}"
        is_counter = not template.fields and any(type(edit.value) in (int, float) for edit in edits)
        require(edits and not is_counter)  # A counter that moved is a sign of the action, not its point.
        subjects = [subject or "it", *["it"] * (len(edits) - 1)]
        clauses = [change_clause(draft.narrator, table, *pair) for pair in zip(edits, subjects, strict=True)]
        return ", and ".join(clauses) if len(clauses) == 2 else series(clauses)


def choose_action(
    describer: Describer, template: CallTemplate, row: RowView | None, *, given: Sequence[Edit] = (), most: int = 1
) -> Action:
    """An action that suits a row, with up to `most` edits if it is an update. The describer words its values."""
    draft = describer.draft
    if template.kind == "create":
        edits = _details(draft, template, row, given)
    elif given:
        edits = list(given)
    elif not template.fields:
        edits = [
            Edit(name, "set", value)
            for name, value in template.sets
            if draft.facts.moving.is_steady(template.table, name)
        ]
        return Action(template, edits)
    else:
        fields = list({field.column: field for field in template.fields if field.fixed is None}.values())
        chosen = draft.draws.some(fields, most)
        edits = [choose_edit(draft, template, field, row) for field in fields if field in chosen]
        edits.sort(key=lambda edit: edit.column == draft.view.tables[template.table].label)  # Renaming comes last.
    deepened = draft.choose(edits) if edits and describer.depth else None
    return Action(
        template,
        [_sourced(describer if edit is deepened else describer._replace(depth=0), template, edit) for edit in edits],
    )


def _details(draft: Draft, template: CallTemplate, anchor: RowView | None, given: Sequence[Edit]) -> list[Edit]:
    """What to say of a new row: all that it needs, and some of what a recorded row has."""
    table, edits = draft.view.tables[template.table], {edit.column: edit for edit in given}
    like = row_to_imitate(draft, table.name, anchor)
    for field in (field for field in template.fields if field.column not in edits):
        is_needed = field.column == table.label or not draft.facts.recorded.is_optional(template, field)
        if is_needed or (like[field.column] and draft.draws.happens(0.7)):
            edits[field.column] = choose_edit(draft, template, field, anchor, like)
    order = [table.label, *(field.column for field in template.fields)]
    return with_matching_email(sorted(edits.values(), key=lambda edit: order.index(edit.column)))


def _sourced(describer: Describer, template: CallTemplate, edit: Edit) -> Edit:
    """An edit with the description of the row that it refers to. With depth, a plain value is another row's."""
    draft, (value, *_) = describer.draft, as_list(edit.value) or [None]
    if isinstance(value, RowView):
        source = describer.one(value)
        if not draft.is_new(value):
            draft.rely_on(source)
        return edit._replace(source=source)
    table = draft.view.tables[template.table]
    if describer.depth and edit.how == "set" and not isinstance(edit.value, bool | list | dict):
        with suppress(UnfairTask):
            require(not is_title(table, edit.column, edit.value))
            holders = (row for row in draft.facts.candidates(table.name) if same(row[edit.column], edit.value))
            holder = draft.choose(row for row in holders if row not in describer.secret)
            source = describer._replace(depth=describer.depth - 1).peer(holder)
            draft.rely_on(source, edit.column)
            return edit._replace(source=source)
    return edit
