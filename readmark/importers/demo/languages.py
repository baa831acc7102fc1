"""A topic of the demo with posts in other scripts. A language model wrote them."""

from readmark.models.sql.posts import PostRow
from readmark.services.base.visitor import Sender
from readmark.services.posts import publishing
from readmark.services.posts.publishing import Draft

TITLE = "Русский, 中文, العربية, עברית"

_OPENING = """\
Write in any script: each post runs its own way. Try searching for `установка` or `论坛`.
"""
_REPLIES = (
    "С **установкой** сервера проблем не было. Поиск находит слова и в других формах.",
    "这个论坛会记住你读到了哪里，只把**新帖子**标出来。中文也可以直接搜索。",
    "مرحبًا بالجميع! هذه المشاركة مكتوبة **من اليمين إلى اليسار**، حتى مع كلمة مثل GraphQL.",
    "שלום לכולם! גם רשימות מתחילות מימין:\n\n1. קוראים נושא\n2. הסימון **חדש** נעלם",
)


async def add(forum_id: int, authors: list[Sender]) -> list[PostRow]:
    posts = [await publishing.create_topic(authors[0], forum_id, TITLE, Draft(_OPENING))]
    for author, body in zip(authors[1:], _REPLIES, strict=False):
        posts.append(await publishing.create_post(author, posts[0].topic_id, Draft(body)))
    return posts
