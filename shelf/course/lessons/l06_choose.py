"""Exercises for lesson 06: Skill, MCP, subagent or hook?"""

import itertools
from collections.abc import Callable
from typing import Any

from shelf.books.fields import Json
from shelf.choose.tree import QUESTIONS, choose
from shelf.course.choices import judge_choices, outcome_named
from shelf.course.exercise import Lesson, NotYet, Words, expect

lesson = Lesson("06-skill-mcp-subagent-or-hook", "Skill, MCP, subagent or hook?", minutes=35)

KNOW = "I can say what a hook and a subagent do that a skill and a server cannot."
PICK = "I can choose the right extension for a need, or none, and say why."
SPLIT = "I can split a need into parts and choose for each."

VETO = """
    def veto(event):
        name, arguments = event["tool_name"], event["tool_input"]
        if name == "mcp__shelf__remove_book":
            return 2
        if name == "mcp__shelf__update_book" and "title" in arguments:
            return 2
        return 0
"""


@lesson.exercise(
    "veto",
    title="Decide as a hook would",
    goal=KNOW,
    answer="veto",
    hints=[
        "One tool is always blocked. Another is blocked only for one of its arguments. All the rest go ahead.",
        '`event["tool_input"]` is the dictionary of arguments, so `"title" in event["tool_input"]` spots a renaming.',
    ],
    solution=VETO,
    also_right=[
        """
        def veto(event):
            match event:
                case {"tool_name": "mcp__shelf__remove_book"}:
                    return 2
                case {"tool_name": "mcp__shelf__update_book", "tool_input": {"title": _}}:
                    return 2
            return 0
        """
    ],
    wrong={
        "Only 2 blocks": VETO.replace("return 2", "return 1"),
        "loses it just as surely": "def veto(e): return 2 if 'remove_book' in e['tool_name'] else 0",
        "Rating a book": "def veto(e): return 2 if e['tool_name'].endswith(('remove_book', 'update_book')) else 0",
        "A new book": "def veto(e): return 2 if 'remove_book' in e['tool_name'] or 'title' in e['tool_input'] else 0",
        "not by words": VETO.replace('name == "mcp__shelf__remove_book"', '"remove_book" in str(event)'),
        "only a value": VETO.replace('"title" in arguments', '"title" in str(event)'),
        "empty title": VETO.replace('"title" in arguments', 'arguments.get("title")'),
        "Return the code": "import sys\ndef veto(event): sys.exit(2)",
        "full name": VETO.replace("mcp__shelf__", ""),
    },
)
def judge_veto(veto: Callable[[Json], int]) -> None:
    try:
        first = veto({"tool_name": "mcp__shelf__remove_book", "tool_input": {"id": "b1"}})
    except SystemExit:
        raise NotYet("Return the code. A whole hook exits with it, but this function only decides.") from None
    if first == 0:
        raise NotYet("The removal would go ahead. Test for the full name, with `mcp__shelf__` in front.", expected=2)
    cases: list[tuple[str, Json, int, str]] = [
        ("remove_book", {"id": "b1"}, 2, "Only 2 blocks a call. With any other code, even 1, it goes ahead."),
        ("shelf_stats", {}, 0, "Counting books does no harm, so return 0."),
        ("update_book", {"id": "b1", "title": "x"}, 2, "Writing over a book's title loses it just as surely."),
        ("update_book", {"id": "b1", "title": ""}, 2, "An empty title counts as false. Ask whether the key is there."),
        ("update_book", {"id": "b1", "rating": 4}, 0, "Rating a book is allowed. Look at the arguments too."),
        ("update_book", {"id": "b1", "author": "title"}, 0, "Here `title` is only a value. Look among the keys."),
        ("add_book", {"title": "Emma", "author": "Austen"}, 0, "A new book has a title too. Look at the tool too."),
        ("list_books", {"q": "remove_book"}, 0, "Go by the tool's name, not by words in its arguments."),
    ]
    for tool, arguments, code, cause in cases:
        expect(veto({"tool_name": f"mcp__shelf__{tool}", "tool_input": arguments}), code, cause)


@lesson.exercise(
    "total-sent",
    title="Add up what the model is sent",
    goal=KNOW,
    answer="total_sent",
    hints=[
        "Keep two numbers: how long the conversation is now, and how much has been sent in all.",
        "On each turn, first add the new text to the conversation. Then add the whole conversation to the total.",
    ],
    solution="""
        def total_sent(added):
            conversation = total = 0
            for size in added:
                conversation += size
                total += conversation
            return total
    """,
    also_right=["total_sent = lambda added: sum(size * (len(added) - n) for n, size in enumerate(added))"],
    wrong={
        "counts each piece once": "def total_sent(added): return sum(added)",
        "before it was added": "def total_sent(added): return sum(added) * len(added)",
        "the turn that adds it": "def total_sent(added): return sum(sum(added[:n]) for n in range(len(added)))",
    },
)
def judge_total_sent(total_sent: Callable[[list[int]], int]) -> None:
    for added in ([100, 5000, 20], [7], [40, 10, 10, 10, 900], []):
        got, wanted = total_sent(list(added)), sum(itertools.accumulate(added))
        slips = {
            sum(added): "That counts each piece once, but the whole conversation is sent again on every turn.",
            sum(added) * len(added): "That charges for text on the turns before it was added.",
            wanted - sum(added): "Text is also sent on the turn that adds it.",
        }
        slip = slips.get(got) if isinstance(got, int) else None
        expect(got, wanted, slip or "Each turn sends everything that has been added so far. Add up those turns.")


NEEDS = {
    "secrets": choose(every_time=True),
    "reviews": choose(),
    "patients": choose(access=True, command_line="no-secret"),
    "licences": choose(messy=True),
    "spelling": choose(short_fact=True),
    "images": choose(script=True),
}
PICKS = {name: walk.at for name, walk in NEEDS.items()}


@lesson.exercise(
    "pick-six",
    title="Choose for six needs",
    goal=PICK,
    answer="picks",
    hints=[
        "Take each need through the widget above, and answer only from what the need says.",
        "Look for the deciding words: must, may not hold, a heap of reading, everywhere, to the pixel.",
    ],
    solution="picks = {\n" + "".join(f'    "{name}": "{id}",\n' for name, id in PICKS.items()) + "    }",
    also_right=[
        f"picks = { ({name: walk.outcome.title for name, walk in NEEDS.items()}) }",
        f"picks = {PICKS}\npicks['secrets'] = choose(every_time='yes')",
    ],
    wrong={
        "`secrets`": f"picks = {PICKS | {'secrets': 'memory'}}",
        "`reviews`": f"picks = {PICKS | {'reviews': 'server'}}",
        "`patients`": f"picks = {PICKS | {'patients': 'cli-skill'}}",
        "not an outcome": f"picks = {PICKS | {'images': 'plugin'}}",
    },
)
def judge_pick_six(picks: Any) -> None:
    judge_choices(picks, NEEDS)


TWINS = {
    "linting": ("every_time", "Both run the same linter. What happens in each if it is forgotten once?"),
    "tickets": ("command_line", "Both need the same live tickets. What is already on the machine in each?"),
    "glossary": ("short_fact", "Both are know-how that will be needed again. How long is each, and how often used?"),
    "prices": ("access", "Both are about prices. Could you write each one down today, and be done?"),
}
DECIDERS = {name: question for name, (question, _) in TWINS.items()}


@lesson.exercise(
    "say-why",
    title="Find the question that decides",
    goal=PICK,
    answer="deciders",
    hints=[
        "Walk both needs of a pair down the diagram together. Stop where one goes right and the other goes down.",
        "Give the id of that question, from the table above. It is not the name of an outcome.",
    ],
    solution="deciders = {\n" + "".join(f'    "{name}": "{id}",\n' for name, id in DECIDERS.items()) + "    }",
    wrong={
        "same linter": f"deciders = {DECIDERS | {'linting': 'script'}}",
        "same live tickets": f"deciders = {DECIDERS | {'tickets': 'access'}}",
        "id of a question": f"deciders = {DECIDERS | {'glossary': 'memory'}}",
    },
)
def judge_say_why(deciders: dict[str, str]) -> None:
    for name, (question, nudge) in TWINS.items():
        given = str(deciders.get(name)).strip().lower()
        if given not in QUESTIONS:
            raise NotYet(f"For `{name}`, give the id of a question.", expected=Words(", ".join(QUESTIONS)), got=given)
        if given != question:
            raise NotYet(f"Look again at `{name}`. {nudge}", got=given)


MENDED = """
    def better_list(procedure, connection, every_time):
        if every_time:
            return "hook"
        if connection:
            return "server-skill" if procedure else "server"
        return "skill" if procedure else "prompt"
"""


@lesson.exercise(
    "mend-the-list",
    title="Mend the checklist",
    goal=PICK,
    answer="better_list",
    hints=[
        "The first test that is true wins, so the most demanding case has to come first.",
        "Test `every_time`, then `procedure and connection`, and only then each of those two by itself.",
    ],
    solution=MENDED,
    also_right=[
        """
        def better_list(procedure, connection, every_time):
            return "Hook" if every_time else ["prompt", "skill", "server", "server-skill"][procedure + 2 * connection]
        """
    ],
    wrong={
        "never reached": MENDED.replace("if connection:", "if connection and not procedure:"),
        "can be skipped": MENDED.replace("if every_time:", "if every_time and not procedure:"),
        "nothing to build": MENDED.replace('"skill" if procedure else "prompt"', '"skill"'),
    },
)
def judge_mend_the_list(better_list: Callable[[bool, bool, bool], str]) -> None:
    causes = {
        "hook": "Anything that the model chooses can be skipped, so `every_time` has to be tested first.",
        "server-skill": "The answer for both is never reached if a test for just one of them comes before it.",
        "server": "A connection with no procedure needs only the server.",
        "skill": "A procedure with no connection needs only the skill.",
        "prompt": "When all three are false there is nothing to build.",
    }
    for procedure, connection, every_time in itertools.product([False, True], repeat=3):
        if every_time:
            wanted = choose(every_time=True)
        else:
            wanted = choose(access=True, guidance=procedure) if connection else choose(once=not procedure)
        expect(outcome_named(better_list(procedure, connection, every_time)).id, wanted.at, causes[wanted.at])


PARTS = {
    "server": "Nothing in your plan reaches the catalogue while keeping its key from the agent.",
    "skill": "Nothing in your plan holds the twelve steps for withdrawing a book.",
    "hook": "Nothing in your plan makes sure that `archive/` is left alone.",
    "memory": "Nothing in your plan keeps the rule about dates in view for every task.",
}


@lesson.exercise(
    "split-a-need",
    title="Split a need into parts",
    goal=SPLIT,
    answer="plan",
    hints=[
        "Underline each separate thing that is asked for. One sentence of the message asks for nothing.",
        "There is something to reach, something to follow, something to prevent and something to remember.",
    ],
    solution='plan = ["server", "skill", "hook", "memory"]',
    also_right=['plan = {"Project memory", "Hook", "MCP server plus skill"}'],
    wrong={
        "left alone": 'plan = ["server-skill", "memory"]',
        "its key": 'plan = ["cli-skill", "skill", "hook", "memory"]',
        "one more thing": 'plan = ["server", "skill", "hook", "memory", "subagent"]',
        "Give a list": 'plan = "server"',
    },
)
def judge_split_a_need(plan: Any) -> None:
    if not isinstance(plan, list | tuple | set):
        raise NotYet("Give a list, with one outcome for each part.", got=plan)
    chosen = {outcome_named(name).id for name in plan}
    if "server-skill" in chosen:
        chosen = chosen - {"server-skill"} | {"server", "skill"}
    for needed, cause in PARTS.items():
        if needed not in chosen:
            raise NotYet(cause, got=plan)
    if spare := sorted(chosen - PARTS.keys()):
        raise NotYet(f"No part calls for `{spare[0]}`, and it would be one more thing to maintain.", got=plan)
