from api.callers import Caller
from api.documents.plans import SourceDocument, describe_source
from api.files import FileBody
from api.inputs import Classified, ConversationId
from api.operation import Commit, reads, writes
from api.paging import Filters, Page, one_by_one, page_of
from conversations.models import Source, Topic
from conversations.sources import save_sources, stage_upload
from conversations.topics import open_topic
from core.models import Scope

# Every source belongs to a conversation. Those that name none share this one.
_UPLOADS = "Uploads"


class SourceFilters(Filters):
    conversation_id: ConversationId = None


class NewSource(FileBody):
    conversation_id: ConversationId = None
    data_class: Classified = "internal"


def shown_source(id: str) -> SourceDocument:
    return describe_source(Source.find(id))


@reads
def list_sources(query: SourceFilters) -> Page[SourceDocument]:
    """List sources."""
    return page_of(Source.objects.all(), query, one_by_one(describe_source))


@reads
def get_source(id: str) -> SourceDocument:
    """Read what is known about a source."""
    return shown_source(id)


@writes(Scope.SUBMIT, shown_source, 201)
def upload_source(caller: Caller, body: NewSource) -> Commit:
    """Store a file for a goal, a plan or a council to read. Put its `ref` in their `sources`."""
    chosen = Topic.find(body.conversation_id) if body.conversation_id else None
    file = body.one_file(caller)
    source = stage_upload(file.name, file.chunks, body.data_class)

    def commit() -> str:
        topic = chosen or Topic.objects.filter(title=_UPLOADS).first()
        topic = topic or open_topic(_UPLOADS, actor=caller.actor)
        save_sources(topic.id, {source.id: source}, actor=caller.actor)
        return source.id

    return commit
