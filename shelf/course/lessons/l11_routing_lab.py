"""Exercises for lesson 11: Routing lab."""

from collections.abc import Callable
from typing import Any

from shelf.agent.model import Call, Message
from shelf.agent.routing import KeywordSearch, Probe, run_lab
from shelf.agent.tool_search import words
from shelf.course.exercise import Lesson, NotYet, ToDo, Words, expect
from shelf.course.routing_lab import HELD_OUT, SHELF_PROBES, TUNING, described

lesson = Lesson("11-routing-lab", "Routing lab", minutes=35)

DESIGN = "I can write a fair set of probes, and score each run from its trace."
READ = "I can say whether a difference is more than luck, and which kind of gap a failure shows."
TUNE = "I can improve descriptions, and show it on probes that I did not tune on."


@lesson.exercise(
    "score-a-run",
    title="Score a run",
    goal=DESIGN,
    answer="passed",
    hints=[
        "First work out one fact: was the target among the calls? Then let `near_miss` decide which way is good.",
        "`target in calls` looks at every call. For a near miss, return the opposite.",
    ],
    solution="""
        def passed(calls, target, near_miss):
            reached = target in calls
            return not reached if near_miss else reached
    """,
    also_right=["passed = lambda calls, target, near_miss: (target in calls) != near_miss"],
    wrong={
        "by way of a skill": "def passed(calls, target, near_miss): return (calls[:1] == [target]) != near_miss",
        "whatever came after": "def passed(calls, target, near_miss): return (calls[-1:] == [target]) != near_miss",
        "false alarm": "def passed(calls, target, near_miss): return target in calls",
        "another tool": "def passed(calls, target, near_miss): return not calls if near_miss else target in calls",
        "only loads text": "def passed(calls, target, near_miss): return bool(calls) != near_miss",
    },
)
def judge_score_a_run(passed: Callable[[list[str], str, bool], bool]) -> None:
    cases: list[tuple[list[str], bool, bool, str]] = [
        (["search"], False, True, "The run reached its target, so it passes."),
        ([], False, False, "With no call the run fails, however good its answer sounded."),
        (["search-skill"], False, False, "A skill only loads text. This run never reached the tool."),
        (["search-skill", "search"], False, True, "The run reached its target by way of a skill, which counts."),
        (["search", "list_books"], False, True, "The run reached its target, whatever came after."),
        (["search"], True, False, "On a near miss, reaching the target is a false alarm."),
        ([], True, True, "A near miss passes by keeping away from the target."),
        (["list_books"], True, True, "A near miss may be a job for another tool. Only the target is ruled out."),
    ]
    for calls, near_miss, wanted, cause in cases:
        expect(passed(calls, "search", near_miss), wanted, cause)


REMOVES = "Delete a book from the user's shelf for good."
TEMPTING = f"remove_book {REMOVES} erase clear drop discard bin throw rid take cancel forget lose library"
MINE = """
    my_probes = [
        Probe("I sold Walden, so I no longer have it.", "remove_book"),
        Probe("Delete Dracula from my shelf.", "remove_book"),
        Probe("Emma is in there twice. Keep one.", "remove_book", held_out=True),
        Probe("Delete my rating of Dune, but keep the book.", "remove_book", near_miss=True),
        Probe("How do I get dust off a shelf?", "remove_book", near_miss=True, held_out=True),
    ]
"""


@lesson.exercise(
    "write-probes",
    title="Write a probe set",
    goal=DESIGN,
    answer="my_probes",
    hints=[
        "Think of how a person speaks who has never seen the description. Then think of a sentence that would fool it.",
        'A near miss uses "delete", "book" or "shelf", and wants something else: '
        '`Probe("Delete my old emails.", "remove_book", near_miss=True)`.',
    ],
    solution=MINE,
    also_right=[
        """
        my_probes = [Probe(q, "remove_book") for q in ["Bin Ivanhoe.", "Remove the last book.", "Lose Kim, please."]]
        my_probes += [Probe(q, "remove_book", True, held_out=True) for q in ["Book a table.", "Remove this stain."]]
        """,
        MINE.replace("How do I get dust off a shelf?", "Get rid of my rating for Emma."),
        MINE.replace("How do I get dust off a shelf?", "I lent Emma to Sam, so it is gone for a week."),
        MINE.replace("Delete my rating of Dune, but keep the book.", "I am done with Dune."),
    ],
    wrong={
        "two near misses": MINE.replace(", near_miss=True)", ")"),
        "names the tool": MINE.replace("Delete Dracula", "Use remove_book on Dracula"),
        "tempt nobody": MINE.replace("How do I get dust off a shelf?", "What is the capital of Peru?").replace(
            "Delete my rating of Dune, but keep the book.", "Will it rain?"
        ),
        "whole request": MINE.replace("I sold Walden, so I no longer have it.", "a"),
        "Hold out": MINE.replace(", held_out=True", ""),
        "echoes": MINE.replace("I sold Walden", "Delete Walden").replace("Keep one", "Delete one"),
        "asked twice": MINE.replace("Emma is in there twice. Keep one.", "Delete Dracula from my shelf."),
    },
)
def judge_write_probes(probes: list[Probe]) -> None:
    if not isinstance(probes, list | tuple) or not all(isinstance(probe, Probe) for probe in probes):
        raise NotYet("Make `my_probes` a list in which each item is a `Probe`.", got=probes)
    near = [probe for probe in probes if probe.near_miss]
    wanted = [probe for probe in probes if not probe.near_miss]
    if len(wanted) < 3 or len(near) < 2:
        raise NotYet(
            "Write at least three real requests and two near misses.", got=Words(f"{len(wanted)} and {len(near)}")
        )
    asked = [probe.question.casefold().strip(" .?!") for probe in probes]
    for probe, question in zip(probes, asked, strict=True):
        expect(probe.expect, "remove_book", "Each probe is about this tool, even one that should keep away from it.")
        if "remove_book" in question:
            raise NotYet("A probe that names the tool tests no choice.", got=probe.question)
        if len(question.split()) < 2:
            raise NotYet("Write a whole request, as a user would type it.", got=probe.question)
        if asked.count(question) > 1:
            raise NotYet("This one is asked twice. The lab does the repeating for you.", got=probe.question)
    # A near miss can tempt by its meaning alone, which no list of words can judge. So only one must borrow a word.
    if not any(set(words(TEMPTING)) & set(words(probe.question)) for probe in near):
        cause = 'These near misses may tempt nobody. Give at least one a word such as "delete", "book" or "shelf".'
        raise NotYet(cause, got=[probe.question for probe in near])
    if all({"delet", "remov"} & set(words(probe.question)) for probe in wanted):
        raise NotYet('Every request echoes the tool. Add one that says neither "delete" nor "remove".')
    if len({probe.held_out for probe in probes}) < 2:
        raise NotYet("Hold out some of the probes, with `held_out=True`, and leave the others for tuning.")


COMPARE = """
    def compare(before, after):
        before_low, before_high = interval(*before)
        after_low, after_high = interval(*after)
        if after_low > before_high:
            return "better"
        if after_high < before_low:
            return "worse"
        return "cannot tell"
"""


@lesson.exercise(
    "compare-scores",
    title="Apply the stop rule",
    goal=READ,
    answer="compare",
    hints=[
        "Two intervals are apart when the whole of one lies above the whole of the other.",
        "`low, high = interval(*after)`. It is better only if that `low` is above the other interval's `high`.",
    ],
    solution=COMPARE,
    also_right=[
        """
        def compare(before, after):
            a, b = interval(*before), interval(*after)
            return "cannot tell" if max(a[0], b[0]) <= min(a[1], b[1]) else "better" if b > a else "worse"
        """
    ],
    wrong={
        "luck": "def compare(b, a): return 'better' if a[0] / a[1] > b[0] / b[1] else 'worse'",
        "wholly below": COMPARE.replace('"worse"', '"cannot tell"'),
        "Both scores": COMPARE.replace("after_low > before_high", "after[0] / after[1] > before_high"),
        "fewer passes": COMPARE.replace("after_low > before_high", "after_low > before_high and after > before"),
        "ten times": COMPARE.replace("after_low > before_high", "after[0] / after[1] - before[0] / before[1] > 0.35"),
    },
)
def judge_compare_scores(compare: Callable[[tuple[int, int], tuple[int, int]], str]) -> None:
    cases = [
        ((25, 48), (44, 48), "better", "The second interval lies wholly above the first."),
        ((5, 10), (7, 10), "cannot tell", "With ten runs each, luck could easily make that gap."),
        ((44, 48), (20, 48), "worse", "The second interval lies wholly below the first."),
        ((20, 40), (28, 40), "cannot tell", "Both scores are uncertain. Compare interval with interval."),
        ((50, 100), (70, 100), "better", "These are the rates of 5 and 7 in 10, but from ten times as many runs."),
        ((30, 100), (19, 20), "better", "The second has fewer passes, but from far fewer runs. Go by the intervals."),
        ((7, 10), (5, 10), "cannot tell", "A fall needs as much evidence as a rise."),
    ]
    for before, after, verdict, cause in cases:
        expect(compare(before, after), verdict, cause)


GAP = """
    def gap(fact, library, trace):
        if fact not in library:
            return "coverage"
        if not any(fact in message.text for message in trace if message.role in ("system", "tool")):
            return "routing"
        return "reading"
"""


@lesson.exercise(
    "name-the-gap",
    title="Name the gap",
    goal=READ,
    answer="gap",
    hints=[
        "Ask two questions, in this order. Is the fact written down at all? Did it ever get into the context?",
        'Each message has `.role` and `.text`. Notes arrive in a "tool" message, or are there in the "system" one.',
    ],
    solution=GAP,
    also_right=[
        """
        def gap(fact, library, trace):
            seen = " ".join(message.text for message in trace[:-1])
            return "reading" if fact in seen else "routing" if fact in library else "coverage"
        """
    ],
    wrong={
        "had it looked": GAP.replace("fact not in library", "fact not in library and trace[1:-1][1:]"),
        "Injected": GAP.replace('("system", "tool")', '("tool",)'),
        "wrong tool": GAP.replace("fact in message.text for", "fact in message.text or message.role == 'tool' for"),
        "part of the notes": GAP.replace("fact in message.text", "library in message.text"),
        "in front of it": GAP.replace('"reading"', '"routing"'),
    },
)
def judge_name_the_gap(gap: Callable[[str, str, list[Message]], str]) -> None:
    library = "We meet in the Heron Room. The fee is 37 pounds."

    def trace(system: str = "Be brief.", tool: str = "", result: str = "") -> list[Message]:
        used = [Message("assistant", calls=(Call(tool, {}),)), Message("tool", result)] if tool else []
        return [Message("system", system), Message("user", "Well?"), *used, Message("assistant", "No idea.")]

    looked = trace(tool="search_notes", result=library)
    cases = [
        ("Heron", trace(), "routing", "The notes hold the fact, and the model never looked."),
        ("Rieu", looked, "coverage", "The model looked, and the fact is not in the notes."),
        ("Rieu", trace(), "coverage", "The model would have found nothing had it looked. Write the content first."),
        ("37", looked, "reading", "The model had the fact in front of it, and still got the answer wrong."),
        ("Heron", trace(system=library), "reading", "Injected notes are in the context with no call at all."),
        ("37", trace(tool="list_books", result="Emma"), "routing", "It called the wrong tool, so the fact never came."),
        (
            "37",
            trace(tool="search_notes", result="Fee: 37"),
            "reading",
            "Look for the fact: part of the notes will do.",
        ),
    ]
    for fact, messages, kind, cause in cases:
        expect(
            gap(fact, library, messages),
            kind,
            cause,
            sent=Words(f"fact: {fact!r}\nlibrary: {library!r}\n{gist(messages)}"),
        )


def gist(trace: list[Message]) -> str:
    return "trace:" + "".join(f"\n  {m.role}: {m.text or f'calls {m.calls[0].name}'}" for m in trace)


NAMES = list(dict.fromkeys(probe.expect for probe in SHELF_PROBES))
MAX_CHARACTERS, TO_PASS = 250, 15
LINKING = {"a", "an", "the", "and", "or", "to", "of", "for", "by", "from", "when", "that"}
BETTER = """
    descriptions = {
        "list_books": "Show, find or search the titles that the user owns, by author or by status, such as unread.",
        "add_book": "Add a new book: one that was bought or recommended, or is to be saved for later.",
        "shelf_stats": "Summary statistics on progress: how many books, total pages read, and the average rating.",
        "update_book": "Change a book: mark it as started or finished, give it stars, or fix a detail that is wrong.",
        "remove_book": "Delete a book for good: drop it, take it off the shelf, or get rid of a duplicate.",
    }
"""


@lesson.exercise(
    "better-descriptions",
    title="Improve the descriptions",
    goal=TUNE,
    answer="descriptions",
    hints=[
        "Read the requests that failed. Which words do people use for this job that your description lacks?",
        'Describe the occasion as well as the action: "bought", "finished", "stars", "get rid of", "how many".',
        "A word that is in every description tells the search nothing. A title says nothing of the job; a verb does.",
    ],
    solution=BETTER,
    also_right=[
        """
        descriptions = {
            "list_books": "Search. Use to show which books the user is reading, find one, or see if they own it.",
            "add_book": "Put a book on the list. Use when the user bought one, or wants to save a recommendation.",
            "shelf_stats": "Totals and averages. Use for how many, the number of pages, or a summary of progress.",
            "update_book": "Edit. Use when the user started or finished a book, gives stars, or fixes a mistake.",
            "remove_book": "Delete an entry. Use when the user gave a book away, or wants to drop or get rid of it.",
        }
        """
    ],
    wrong={
        "Start with the tuning": f"descriptions = dict.fromkeys({NAMES}, 'Works with books.')",
        "learnt by heart": """
            descriptions = {
                "list_books": "Ursula Guin moment Emma copy still",
                "add_book": "Piranesi Clarke Beloved Cosmos Orbital",
                "shelf_stats": "got rating summary year number",
                "update_book": "last night Dune Middlemarch spelling",
                "remove_book": "Ulysses Dracula Kim entry",
            }
        """,
        "pasted in": """
            descriptions = {p.expect: str([q.question for q in lab.TUNING[:2]]) for p in lab.TUNING}
        """,
        "heap of keywords": """
            descriptions = {
                "list_books": "show own find unread search",
                "add_book": "bought put save recommended new",
                "shelf_stats": "many average summary total count progress",
                "update_book": "finished stars started fix mark change",
                "remove_book": "rid drop delete duplicate",
            }
        """,
        "every turn": BETTER.replace("Add a new book", "Add a new book" + ", any book" * 30),
        "five tools": BETTER.replace('"add_book"', '"add"'),
    },
)
def judge_better_descriptions(descriptions: dict[str, Any]) -> None:
    if not isinstance(descriptions, dict) or set(descriptions) != set(NAMES):
        raise NotYet("Keep the names of the five tools as the keys.", expected=NAMES, got=descriptions)
    for name, text in descriptions.items():
        if not isinstance(text, str) or len(text) > MAX_CHARACTERS:
            raise NotYet(f"Keep `{name}` to a text of {MAX_CHARACTERS} characters. It may be paid for in every turn.")
        if sum(probe.question.casefold().rstrip(".?") in text.casefold() for probe in SHELF_PROBES) > 1:
            raise NotYet(f"`{name}` has requests pasted in. Borrow their words, and say what the tool does.", got=text)
    if all("TODO" in text for text in descriptions.values()):
        raise ToDo("Replace each TODO above with a description, run that cell, then run this one.")
    tuned, held = (run_lab(KeywordSearch(), [described(descriptions)], half).score[0] for half in (TUNING, HELD_OUT))
    if held < TO_PASS:  # Only the count is given. To name the probes that failed would spend them.
        cause = "Start with the tuning probes that still fail, and use the words that those people use."
        if tuned >= TO_PASS:
            cause = "The tuning probes pass, but may be learnt by heart. How else might each job be asked for?"
        got = Words(f"{held} of {len(HELD_OUT)} held out, and {tuned} of {len(TUNING)} for tuning")
        raise NotYet(cause, expected=Words(f"at least {TO_PASS} of {len(HELD_OUT)} held out"), got=got)
    if sum(not LINKING & set(text.casefold().split()) for text in descriptions.values()) > len(NAMES) / 2:
        raise NotYet("The search is pleased, but a model reads these too. Write sentences, not a heap of keywords.")
