"""The `clinic` object of lesson 14: a case's symptom, and a closer look at the learner's copy of it."""

from IPython.core.getipython import get_ipython

from shelf.course.lessons.clinic import files, repairs, visits
from shelf.course.lessons.l14_clinic import CAUSES
from shelf.views.html import Card, box, table, tag
from shelf.views.probe import show_probe
from shelf.views.trace import TraceView


class Clinic:
    def __init__(self) -> None:
        if shell := get_ipython():
            shell.register_magic_function(files.case, magic_kind="cell")

    def symptom(self, number: int) -> Card:
        """Run the case as it was brought in, and show what its owner saw."""
        rows = visits.symptom(number, files.split(files.text_of_case(number)))
        how = "a scripted stand-in for the model" if number in visits.VISITS else "no model"
        heading = f"Case {number} as it was brought in, run with {how}"
        html = box(tag("small", heading), table([], [(tag("strong", label), text) for label, text in rows]))
        return Card("\n".join([heading, *(f"{label}: {text}" for label, text in rows)]), html)

    def cause(self, number: int) -> Card:
        """Say which link was broken, and how. The repair is left to you."""
        files.text_of_case(number)  # Refuses a case that does not exist.
        link, cause = CAUSES[number]
        heading, text = f"Case {number}: the break is at “{link}”.", f"Cause: {cause}"
        return Card(f"{heading}\n{text}", box(tag("strong", heading), tag("div", text), tone="info"))

    def investigate(self, number: int) -> TraceView | Card:
        """Run your copy of the case. A project gives its whole trace, and a server gives the probe's report."""
        current = files.files_in(files.folder_of(number)) or files.split(files.text_of_case(number))
        if number not in visits.VISITS:
            return show_probe(repairs.probed(number, current))
        with visits.VISITS[number].run(current) as (trace, _):
            return TraceView(trace)
