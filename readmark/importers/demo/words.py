"""What the demo's made-up people say."""

from random import Random
from typing import NamedTuple

NAMES = (
    "Amber Heron", "Brisk Otter", "Calm Badger", "Dusty Wren", "Early Lynx", "Frosty Hare",
    "Gentle Moth", "Hazel Newt", "Idle Puffin", "Jolly Vole", "Keen Plover", "Lucky Marten",
)  # fmt: skip

NOTICE = "This is a demo. Its authors are made up, and their posts are generated."

WELCOME_TITLE = "Welcome: this is a demo"
WELCOME = f"""\
{NOTICE} They keep posting, so there is always something to catch up on.

## Things to try

1. Stay on the front page for a moment. Forums light up as posts arrive.
2. A topic is **new** when it has posts that you have not read. It is **fresh** when it began \
after your first visit and you have never opened it.
3. Open a second window beside this one. What you read in one clears in the other.
4. Write a reply. You need no account, and your own posts are never new to you.
5. Ignore a topic, an author or a forum, and the counts drop at once.
6. Register. What you read as a guest stays read.

To see the staff's pages, log in with the name and password that the server printed at its start.
"""


class Subject(NamedTuple):
    """A forum, with the parts that its posts are put together from."""

    title: str
    description: str
    things: tuple[str, ...]
    troubles: tuple[str, ...]
    tips: tuple[str, ...]


class Section(NamedTuple):
    title: str
    description: str
    subjects: tuple[Subject, ...]


_VEGETABLES = Subject(
    "Vegetables",
    "Sowing, growing and keeping the slugs off.",
    ("tomatoes", "runner beans", "courgettes", "leeks", "chillies", "beetroot", "peas", "kale"),
    (
        "The lower leaves turn yellow, though the tops look healthy.",
        "Half of the seedlings fell over within a week of planting out.",
        "The bed gets sun until two o'clock and deep shade after that.",
        "Our soil is heavy clay, and it bakes hard by June.",
    ),
    (
        "Water deeply twice a week rather than a little every day.",
        "A thick layer of compost in autumn did more than any feed I have bought.",
        "Harden the seedlings off for ten days. I always rush it, and I always regret it.",
        "Sow a short row every three weeks, so that one bad spell cannot take the lot.",
        "Go out with a torch after dark. You will soon see who is eating them.",
        "Fleece over the bed keeps off both the frost and the pigeons.",
    ),
)
_HOUSEPLANTS = Subject(
    "Houseplants",
    "Green things on window sills.",
    ("ferns", "orchids", "succulents", "fig trees", "spider plants", "begonias", "ivy"),
    (
        "The tips go brown as soon as the heating comes on.",
        "My only free window faces north.",
        "There are tiny flies around the pots, and more of them every day.",
        "I am away for three weeks soon, and nobody can come in to water.",
    ),
    (
        "Lift the pot. If it feels light, water it, and otherwise leave it alone.",
        "Mine recovered once I moved them away from the radiator.",
        "Water from below, and tip away what is left after half an hour.",
        "Look at the roots before you buy anything. White and firm is good news.",
        "A quarter turn every week keeps them from leaning.",
        "Take cuttings now, so that you have a spare whatever happens.",
    ),
)
_BAKING = Subject(
    "Bread and baking",
    "Flour, water, salt and patience.",
    ("sourdough", "rye bread", "bagels", "focaccia", "cinnamon buns", "pizza dough", "brioche"),
    (
        "The crust looks right, but the middle is dense and a little damp.",
        "My kitchen is cold, so the dough takes all day to rise.",
        "The dough spreads out flat as soon as I shape it.",
        "The oven runs hot at the back and cool by the door.",
    ),
    (
        "Go by the dough and not by the clock. It should look puffy and wobble a little.",
        "A night in the fridge makes it easier to shape, and it tastes better too.",
        "Weigh everything, the water included.",
        "Hold back a tenth of the water until you know the flour.",
        "A tray of boiling water under the shelf gives a far better crust.",
        "Let it cool before you cut it. That is the hardest step.",
    ),
)
_PRESERVES = Subject(
    "Jams and pickles",
    "What to do with a glut.",
    ("plum jam", "marmalade", "apple chutney", "lemon curd", "quince jelly", "red onion relish"),
    (
        "It tastes fine, but it is far runnier than I wanted.",
        "It catches on the bottom of the pan whenever I look away.",
        "A neighbour left two buckets of fruit at my door.",
        "Every recipe that I find is much too sweet for us.",
    ),
    (
        "Use the widest pan that you own. It cooks down in half the time.",
        "Small batches turn out better than one huge one.",
        "Keep a saucer in the freezer, and try a spoonful on it.",
        "Write the date on every jar. You think that you will remember, and you will not.",
        "A strip of lemon peel lifts the flavour.",
        "If it stays runny, call it a sauce and put it on pancakes.",
    ),
)
_WOODWORK = Subject(
    "Woodwork",
    "Hand tools, shavings and nearly square corners.",
    ("dovetails", "bookshelves", "picture frames", "drawers", "chopping boards", "bird boxes"),
    (
        "Everything fits when dry, and then gaps appear at the glue-up.",
        "My whole workshop is one corner of a balcony.",
        "The boards were flat in the shop and have cupped since.",
        "My saw wanders off the line about halfway down.",
    ),
    (
        "Sharpen first. Most of my mistakes turned out to be a blunt edge.",
        "Mark with a knife and not a pencil, and always from the same face.",
        "Let the wood sit indoors for a fortnight before you cut it.",
        "Make one from scrap first. It takes an hour and saves a weekend.",
        "Loosen your grip, and let the saw do the work.",
        "Measure both diagonals before the glue sets.",
    ),
)
_BICYCLES = Subject(
    "Bicycles",
    "Keeping old wheels turning.",
    ("gears", "wheel bearings", "mudguards", "dynamo lights", "tubeless tyres", "leather saddles"),
    (
        "There is a ticking noise that stops whenever I get off to look.",
        "The bike is thirty years old, and nothing on it is a standard size.",
        "I ride to work in all weathers, and the bike lives outside.",
        "All was well on the stand and wrong again on the first hill.",
    ),
    (
        "Clean it before you adjust it. Half of the time that is the whole repair.",
        "Take a photo at each step, and lay the parts out in order.",
        "Change one thing at a time, then ride round the block.",
        "A repair café will lend you the tool that you need only once.",
        "A little grease on every thread saves a lot of trouble next winter.",
        "Noises travel along the frame, so check the other end too.",
    ),
)

SECTIONS = (
    Section("Garden", "Everything that grows.", (_VEGETABLES, _HOUSEPLANTS)),
    Section("Kitchen", "Everything that is eaten.", (_BAKING, _PRESERVES)),
    Section("Workshop", "Everything that is made or mended.", (_WOODWORK, _BICYCLES)),
)
SUBJECTS = tuple(subject for section in SECTIONS for subject in section.subjects)

_TITLES = (
    "First try at {}: what should I know?",
    "Where am I going wrong with {}?",
    "Your best tip for {}",
    "A year of {}, and what I learned",
    "Is there an easier way with {}?",
    "Back to {} after a long break",
    "Help a beginner with {}",
    "Second attempt at {}",
    "Notes on {}, with a question",
)
_OPENINGS = (
    "I have spent the last few weekends on **{}**, with mixed results.",
    "This is my first go at **{}**, so please be gentle.",
    "I thought that I understood **{}** until this month.",
    "A friend talked me into **{}**, and now I need advice.",
)
_QUESTIONS = (
    "What would you try first?",
    "Has anyone else had this?",
    "Is that normal, or should I start again?",
    "Any advice is welcome.",
)
_LEADS = (
    "",
    "",
    "I had the same trouble last year. ",
    "Good question. ",
    "This took me ages to work out. ",
    "Here is what I was taught. ",
)
_ENDINGS = ("", "", "", " Tell us how it goes.", " Good luck!", " It gets easier, I promise.")
_REACTIONS = (
    "That made the difference for me too.",
    "I doubted this, tried it, and have to admit that it works.",
    "Thank you. I will try that at the weekend.",
    "I wish that I had known this a year ago.",
)


def topic(subject: Subject, random: Random) -> tuple[str, str]:
    """A title and an opening post."""
    thing, trouble = random.choice(subject.things), random.choice(subject.troubles)
    opening = random.choice(_OPENINGS).format(thing)
    body = f"{opening} {trouble}\n\n{random.choice(_QUESTIONS)}"
    return random.choice(_TITLES).format(thing), body


def reply(subject: Subject, random: Random) -> str:
    tips = random.sample(subject.tips, 3)
    match random.randrange(8):
        case 0:
            return "Three things that helped me:\n\n" + "\n".join(f"- {tip}" for tip in tips)
        case 1:
            return f"Someone once told me:\n\n> {tips[0]}\n\n{random.choice(_REACTIONS)}"
        case 2:
            return f"{tips[0]}\n\nOne more thought. {tips[1]}"
        case _:
            return f"{random.choice(_LEADS)}{tips[0]}{random.choice(_ENDINGS)}"
