import strawberry

from readmark.gql.context import Info
from readmark.gql.fields import about, mutation, query
from readmark.gql.types.site import Site, SitePayload
from readmark.services.admin import site
from readmark.services.base.site_settings import Registration


@strawberry.input(description="What is left out stays as it is. `Site` describes the fields.")
class UpdateSiteInput:
    name: str | None = None
    description: str | None = None
    language: str | None = None
    forces_language: bool | None = None
    accent_color: str | None = about("Such as #2f55d4. Empty for none.", default=None)
    rules: str | None = None
    logo_url: str | None = about("Of an upload of yours. Empty for none.", default=None)
    icon_url: str | None = about("Of an upload of yours. Empty for none.", default=None)
    picture_hosts: list[str] | None = None
    guests_upload: bool | None = None
    registration: Registration | None = None
    guests_always_write: bool | None = None
    limits_newcomers: bool | None = None
    newcomer_days: int | None = None
    newcomer_conversations_per_day: int | None = None
    newcomer_links_per_post: int | None = None


@query("A change to it is a `reset` in `changes`.", name="site")
async def show_site(info: Info) -> Site:
    return Site(scope=await info.context.scope())


@mutation("For admins.")
async def update_site(info: Info, input: UpdateSiteInput) -> SitePayload:
    given = {name: value for name, value in vars(input).items() if value is not None}
    await site.update(await info.context.sender(), given)
    return SitePayload(scope=await info.context.after_write())
