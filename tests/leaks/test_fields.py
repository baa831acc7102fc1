"""The secret word is looked for through every field of the schema."""

import json

from graphql import get_named_type

from tests.leaks.asking import TYPES, Asker, known_to_insiders, selections, whole
from tests.leaks.hiding import PLACES, SECRET, word
from tests.support.people import Failed

NOT_SWEPT = {
    # It would end the sweep. The guest whom it makes has no more rights than the one here.
    "Mutation.logOut",
    # It refuses outsiders before its first event. The query of that name has the same answers.
    "Subscription.conversationChanges",
}


async def test_an_outsider_finds_it_through_no_field_search_error_or_event(outsider, hiding):
    asker, topics = Asker(outsider), [hiding.in_sight.topic, hiding.in_queue.topic]
    cursor = (await outsider.query("{ changes { cursor } }"))["changes"]["cursor"]
    fields = [("changes(", "Changes")]
    fields += [(f'topicChanges(topicId: "{topic}"', "TopicChanges") for topic in topics]
    streams = [
        await asker.subscribe(
            f'subscription {{ {field} after: "{cursor}") {whole(TYPES[name], 2)} }}'
        )
        for field, name in fields
    ]
    events = [await stream.next() for stream in streams]
    await hiding.go_on()
    for topic in topics:
        await hiding.admin.reply(topic, "The last word")
    for stream in streams:
        async with stream:
            events.append(await stream.next())
    known, ids = await known_to_insiders(hiding)

    await asker.look_around()
    await asker.look_up(ids)
    mutations = [name for name in TYPES["Mutation"].fields if f"Mutation.{name}" not in NOT_SWEPT]
    await asker.try_to_change(mutations, ids)
    # What they have ignored or watched by its id must not show now.
    await asker.look_around()

    assert "The last word" in json.dumps(events)
    seen = map(json.dumps, events + asker.answers)
    assert [answer for answer in seen if SECRET in answer.lower()] == []
    assert sorted(asker.fields_not_asked() ^ NOT_SWEPT) == [], "Ask for these, or give a reason."
    # The sweep itself works: insiders find it in every place.
    assert [place for place in PLACES.split() if word(place) not in json.dumps(known)] == []


async def answer_or_error(person, mutation, selection, input):
    try:
        return await person.mutate(mutation, selection, **input)
    except Failed as failed:
        return failed.args


async def test_no_payload_shows_an_author_what_others_wrote_in_their_deleted_topic(
    site, admin, forum
):
    """Every mutation that takes only what they have: their topic, their posts and their keys."""
    ann, other = await site.member("Ann"), await site.guest()
    opening = await ann.create_topic(forum, "x", "x", clientKey="createTopic")
    reply = await ann.reply(opening.topic, "x", clientKey="createPost")
    token = await ann.read_token(reply)
    await ann.mutate("deletePost", postId=reply.id)
    await other.reply(opening.topic, SECRET, guestName=SECRET)
    await admin.mutate("deletePost", postId=opening.id)
    known = {"forumId": forum, "topicId": opening.topic, "targetId": opening.topic}
    known |= {"title": "x", "body": "x", "reason": "x", "tokens": [token], "watched": True}

    told = f"notifications(first: 1) {{ nodes {whole(TYPES['Notification'], 3)} }}"
    asker = Asker(ann)
    await asker.look_around()
    for type_, id_ in ("Topic", opening.topic), ("Post", opening.id), ("Post", reply.id):
        await asker.ask(f'{{ node(id: "{id_}") {{ ... on {type_} {whole(TYPES[type_], 2)} }} }}')
    await asker.ask(f'{{ search(query: "{SECRET}") {whole(TYPES["PostConnection"], 1)} }}')
    answers = [asker.answers, await ann.viewer(told)]
    for name, field in TYPES["Mutation"].fields.items():
        taken = get_named_type(field.args["input"].type).fields if field.args else {}
        for post in opening, reply:
            have = known | {"postId": post.id, "clientKey": name}
            if input := {key: value for key, value in have.items() if key in taken}:
                for part in selections(get_named_type(field.type), 3):
                    if not part.startswith("viewer "):
                        answers.append(await answer_or_error(ann, name, part, input))

    text = json.dumps(answers)
    assert '"deletedId"' in text
    assert '"deletedPost": {' in text
    assert "TOO_COMPLEX" not in text
    assert SECRET not in text.lower()
