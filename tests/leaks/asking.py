"""Operations made from the schema that ask for everything, and a record of what they asked."""

import json
import re
from collections import defaultdict

import graphql
from graphql import get_named_type, is_interface_type, is_leaf_type, is_required_argument

from readmark.gql.ids import parse_id
from readmark.schema import schema
from tests.leaks.hiding import SECRET
from tests.support.odd_values import kinds_of_id

SCHEMA = schema._schema
TYPES = SCHEMA.type_map
NODES = [type_.name for type_ in SCHEMA.get_possible_types(TYPES["Node"])]
_DEEPER = """{ viewer { conversations { nodes { messages { nodes { id body } } } } }
    forums { topics { nodes { posts { nodes { id revisions { body } } } } } } }"""
_FURTHER_DOWN = {
    "Notification": "{ viewer { notifications(first: 4) { nodes %s } } }",
    "Site": "{ site %s }",
    "Statistics": "{ statistics %s }",
}
_PLAIN = {"String": "x", "Boolean": True, "Int": 1}


def selections(type_, depth):
    """One for each field that needs no argument, with all there is below it to that depth."""
    if is_interface_type(type_):
        return [f"... on {name} {whole(TYPES[name], 0, alias=name)}" for name in NODES]
    found = []
    for name, field in type_.fields.items():
        inner = get_named_type(field.type)
        if any(map(is_required_argument, field.args.values())):
            continue
        if is_leaf_type(inner):
            found.append(name)
        elif name == "edges":
            found.append("edges { cursor node { __typename } }")
        elif depth:
            is_page = "first" in field.args
            size = "(first: 8)" if is_page else ""
            found.append(f"{name}{size} {whole(inner, depth if is_page else depth - 1)}")
    return found


def whole(type_, depth, alias=None):
    if is_leaf_type(type_):
        return ""
    parts = [f"{alias}_{part}: {part}" if alias else part for part in selections(type_, depth)]
    return f"{{ __typename {' '.join(parts)} }}"


def ids_in(answers):
    """By their types."""
    found = defaultdict(list)
    for id_ in dict.fromkeys(re.findall(r'"id": "([^"]+)"', json.dumps(answers))):
        found[parse_id(id_)[0]].append(id_)
    return found


def _fillings(owner, fields, ids, texts):
    """Values for arguments or an input, as many times as it takes to give each id to each."""
    choices = {}
    for name, field in fields.items():
        named = get_named_type(field.type)
        if named.name == "ID":
            values = [id_ for kind in kinds_of_id(f"{owner}.{name}") for id_ in ids[kind]]
        elif name in texts:
            values = texts[name]
        elif not is_required_argument(field):
            continue
        elif graphql.is_input_object_type(named):
            choices[name] = _fillings(named.name, named.fields, ids, texts)
            continue
        else:
            values = list(named.values) if graphql.is_enum_type(named) else [_PLAIN[named.name]]
        is_list = graphql.is_list_type(graphql.get_nullable_type(field.type))
        choices[name] = [[value] for value in values] if is_list else values
    if not all(choices.values()):
        raise LookupError(f"Hide something whose id {owner} takes.")
    most = max(map(len, choices.values()), default=1)
    return [{name: each[n % len(each)] for name, each in choices.items()} for n in range(most)]


class Asker:
    def __init__(self, person):
        self.person, self.answers, self._queries = person, [], set()

    async def ask(self, query, /, **variables):
        self._queries.add(query)
        answer = await self.person.send(query, **variables)
        # Such an operation was refused before it could have shown anything.
        assert "data" in answer, (query[:200], answer)
        codes = {error["extensions"]["code"] for error in answer.get("errors", [])}
        assert codes.isdisjoint(["INTERNAL", "TOO_COMPLEX"]), (query[:200], answer)
        self.answers.append(answer)

    def subscribe(self, query):
        self._queries.add(query)
        return self.person.subscribe(query)

    async def look_around(self):
        """All that can be asked for without an argument."""
        for part in selections(TYPES["Query"], 2):
            await self.ask(f"{{ {part} }}")
        for part in selections(TYPES["Viewer"], 1):
            await self.ask(f"{{ viewer {{ {part} }} }}")
        for name, around in _FURTHER_DOWN.items():
            await self.ask(around % whole(TYPES[name], 2))

    async def look_up(self, ids):
        """Each field that takes an id or a word, with each that there is."""
        words = {name: [SECRET] for name in ("query", "prefix", "search", "keys")}
        words |= {"query": [SECRET, f"{SECRET[:4]}*"], "name": ["Writer", "Ada", "Banned"]}
        words |= {"body": [f"![]({url})" for url in ids["file"]], "onlyNew": [False, True, True]}
        for owner, around, parents in [
            ("Query", "%s", [None]),
            ("Forum", 'forum(id: "{}") {{ %s }}', ids["Forum"]),
            ("Topic", 'topic(id: "{}") {{ %s }}', ids["Topic"][:1]),
            ("Statistics", "statistics {{ %s }}", [None]),
        ]:
            for name, field in TYPES[owner].fields.items():
                if field.args.keys() - {"first", "last", "after", "before"}:
                    for parent in parents:
                        await self._call("query", around.format(parent), owner, name, ids, words)
        # Without the filters that the calls above fill in.
        found = whole(TYPES["PostConnection"], 1)
        for query in words["query"]:
            for option in "onlyNew: true", "orderBy: RELEVANCE", "orderBy: NEWEST":
                await self.ask(f'{{ search(query: "{query}", {option}) {found} }}')
        for name in NODES:
            query = (
                f"query($id: ID!) {{ node(id: $id) {{ ... on {name} {whole(TYPES[name], 2)} }} }}"
            )
            for id_ in ids[name]:
                await self.ask(query, id=id_)

    async def try_to_change(self, names, ids):
        texts = {"emoji": ["👍"]}
        for name in names:
            await self._call("mutation", "%s", "Mutation", name, ids, texts)

    async def _call(self, kind, around, owner, name, ids, texts):
        field = TYPES[owner].fields[name]
        below = whole(get_named_type(field.type), 1)
        for values in _fillings(name, field.args, ids, texts):
            declared = " ".join(f"${key}: {field.args[key].type}" for key in values)
            given = " ".join(f"{key}: ${key}" for key in values)
            declared, given = (f"({text})" if text else "" for text in (declared, given))
            call = around % f"{name}{given} {below}"
            await self.ask(f"{kind}{declared} {{ {call} }}", **values)

    def fields_not_asked(self):
        info, asked = graphql.TypeInfo(SCHEMA), set()

        class Noting(graphql.Visitor):
            def enter_field(self, node, *_):
                asked.add(f"{info.get_parent_type()}.{node.name.value}")

        for query in self._queries:
            graphql.visit(graphql.parse(query), graphql.TypeInfoVisitor(info, Noting()))
        objects = [t for t in TYPES.values() if graphql.is_object_type(t) and t.name[0] != "_"]
        return {f"{type_}.{name}" for type_ in objects for name in type_.fields} - asked


async def known_to_insiders(hiding):
    """Their answers, and the ids in them."""
    insiders = [Asker(person) for person in (hiding.admin, hiding.writer, hiding.vouched)]
    for insider in insiders:
        await insider.look_around()
        await insider.ask(_DEEPER)
    answers = [insider.answers for insider in insiders]
    ids = ids_in(answers)
    ids["file"] = [hiding.file["url"]]
    return answers, ids
