import strawberry

from readmark.gql.context import Info
from readmark.gql.fields import about, field_of, mutation
from readmark.gql.types.payloads import ViewerPayload
from readmark.gql.types.viewer import Viewer
from readmark.services.accounts import language
from readmark.services.base.loading import Later


@strawberry.input
class SetLanguageInput:
    language: str | None = about("A tag such as ru. Null withdraws the choice.", default=None)


@field_of(
    Viewer, "The member's own choice. Null where the browser or the site decides.", name="language"
)
def chosen_language(root: Viewer) -> Later[str | None]:
    return root.scope.per_visitor(language.of_visitors)


@mutation("For members. It holds for the web client, mails and pushes.")
async def set_language(info: Info, input: SetLanguageInput) -> ViewerPayload:
    await language.choose(await info.context.sender(), input.language)
    return ViewerPayload(scope=await info.context.after_write())
