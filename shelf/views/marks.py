"""Pages for an instructor and for each learner. They hold no script and load nothing."""

from collections.abc import Sequence

from shelf.course.exercise import Lesson
from shelf.course.grading.marks import Marks, commonest_diagnoses
from shelf.views.html import TONES, Html, box, details, join, prose, table, tag
from shelf.views.lesson import LOOKS, show_verdict

HEAD = Html("""<meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
body { margin: 2em }
table { border-collapse: collapse }
.map { overflow-x: auto; margin-bottom: 1em }
.map td, .map th { border: 1px solid rgba(128,128,128,.3); padding: 2px 8px; text-align: center; white-space: nowrap }
.map th[scope=row] { text-align: left; position: sticky; left: 0; background: Canvas }
</style>""")


def page(title: str, *parts: object) -> str:
    body = tag("body", tag("h1", title), *parts)
    return "<!DOCTYPE html>\n" + tag("html", tag("head", HEAD, tag("title", title)), body, lang="en")


def class_page(everyone: Sequence[Marks], lessons: Sequence[Lesson]) -> str:
    lesson_of = {name: lesson.number for lesson in lessons for name in lesson.exercises}
    diagnoses = [[n, lesson_of[name], name, prose(cause)] for (name, cause), n in commonest_diagnoses(everyone)[:20]]
    noted = [[marks.learner, join(*(tag("div", note) for note in marks.notes))] for marks in everyone if marks.notes]
    return page(
        "Class marks",
        tag("h2", "Exercises passed in each lesson"),
        lesson_map(everyone, lessons),
        tag("h2", "Commonest diagnoses"),
        table(["Learners", "Lesson", "Exercise", "Diagnosis"], diagnoses) if diagnoses else "Nobody got one.",
        join(tag("h2", "Work that needs a look"), table(["Learner", "Why"], noted)) if noted else "",
        tag("h2", "Each exercise"),
        tag("p", ", ".join(f"{sign} {status}" for status, (sign, _) in LOOKS.items())),
        *(details(f"{lesson.number} {lesson.title}", exercise_map(everyone, lesson)) for lesson in lessons),
        tag("h2", "Feedback for each learner"),
        *(details(score(marks), feedback(marks, lessons)) for marks in everyone),
    )


def learner_page(marks: Marks, lessons: Sequence[Lesson]) -> str:
    return page(score(marks), feedback(marks, lessons))


def score(marks: Marks) -> str:
    return f"{marks.learner}: {marks.passed()} of {len(marks.verdicts)} passed"


def lesson_map(everyone: Sequence[Marks], lessons: Sequence[Lesson]) -> Html:
    def heat(passed: int, total: int) -> Html:
        return shaded(f"{passed}/{total}", "good", 0.6 * passed / total)

    headers = [*(tag("abbr", lesson.number, title=lesson.title) for lesson in lessons), "All"]
    rows = [
        (m.learner, [*(heat(m.passed(one), len(one.exercises)) for one in lessons), heat(m.passed(), len(m.verdicts))])
        for m in everyone
    ]
    return heat_map(headers, rows)


def exercise_map(everyone: Sequence[Marks], lesson: Lesson) -> Html:
    def cell(marks: Marks, name: str) -> Html:
        verdict = marks.verdicts[name]
        return shaded(*LOOKS[verdict.status], 0.35, title=f"{verdict.status}. {verdict.cause}".strip())

    rows = [(marks.learner, [cell(marks, name) for name in lesson.exercises]) for marks in everyone]
    passed = [sum(marks.verdicts[name].status == "passed" for marks in everyone) for name in lesson.exercises]
    return heat_map(list(lesson.exercises), [*rows, ("Passed", [tag("td", count) for count in passed])])


def shaded(text: str, tone: str, strength: float, **attributes: str) -> Html:
    return tag("td", text, style=f"background:rgba({TONES[tone]},{strength:.2f})", **attributes)


def heat_map(headers: Sequence[object], rows: Sequence[tuple[str, Sequence[Html]]]) -> Html:
    head = tag("tr", *(tag("th", header, scope="col") for header in ["Learner", *headers]))
    body = (tag("tr", tag("th", name, scope="row"), *cells) for name, cells in rows)
    return tag("div", tag("table", head, *body), **{"class": "map"})


def feedback(marks: Marks, lessons: Sequence[Lesson]) -> Html:
    parts = [box(note, tone="warn") for note in marks.notes]
    for lesson in lessons:
        parts.append(tag("h3", f"{lesson.number} {lesson.title} ({marks.passed(lesson)} of {len(lesson.exercises)})"))
        for name, exercise in lesson.exercises.items():
            verdict = marks.verdicts[name]
            if verdict.status in ("passed", "to do"):
                parts.append(tag("div", f"{LOOKS[verdict.status][0]} {verdict.status.capitalize()}: {exercise.title}"))
            else:
                parts.append(show_verdict(exercise, verdict).html)
    return join(*parts)
