"""The descriptions of the enums of images and diagrams."""

from domain.figures import classification, comparison, images
from domain.figures.states import DescriptionState, ImageState
from graphql_schema.core.enums import expose

expose(
    ImageState,
    "Where an image stands in the pipeline.",
    IMAGE_EXTRACTED="Cut from its document.",
    HASHED="Fingerprinted, and waiting to be checked against the registry.",
    DUPLICATE_CHECKED="Checked against the registry.",
    DUPLICATE_LINKED="It shows a diagram that is already registered.",
    UNIQUE="It is the canonical image of a diagram.",
    IGNORED="Not evidence. `ignoredReason` says why.",
    NEEDS_INTERPRETATION="Waiting to be read and described.",
    INTERPRETED="Read and described.",
    NEEDS_HITL="Its description waits for a person.",
    CANONICALIZED="Its description is its diagram's.",
    REPROCESSING="It is being worked on again.",
    READY="Described, and searchable.",
    BLOCKED="It looks like a registered image, and a person must decide.",
    FAILED="It could not be processed. `errorMessage` says why.",
)
expose(
    images.DiagramType,
    "How much an image counts toward its document's completion.",
    CRITICAL="Weight 2. Its document cannot be READY without it.",
    SUPPORTING="Weight 1.",
    DECORATIVE="Weight 0.1.",
)
expose(
    classification.Rule,
    "Why an image has its class.",
    "ClassificationRule",
    LOGO="Decorative: a logo or an icon.",
    BARCODE="Decorative: a barcode.",
    BORDER="Decorative: a border, a rule or a band.",
    REPEATED="Decorative: small or in the margin, and repeated in its document.",
    TINY="Decorative: no larger than an icon.",
    KEY_WORD="Critical: it or its caption has the word system, method or process.",
    TITLE="Critical: it or its caption has the document's title.",
    FIRST_PAGE="Critical: it is on the first page.",
    LABELLED="Supporting: a numbered figure.",
    DEFAULT="Supporting: no other rule applies.",
    PERSON="A person said so.",
)
expose(
    comparison.Medium,
    "How a picture is compared.",
    INK="Line art: stroke by stroke.",
    TONE="A photograph or a screenshot: by tone and colour.",
)
expose(
    DescriptionState,
    "Where a description stands.",
    DRAFT="Proposed, and not in use.",
    READY="Its diagram's current description.",
    REPROCESSING="Current, but out of search while a new version is drafted.",
    BLOCKED="Current, while a new version waits for a person.",
    FAILED="Current: its reprocessing failed or was aborted.",
    ARCHIVED="Replaced, or never adopted.",
)
expose(
    images.DescriptionSource,
    "Who wrote a description. None is a quotation.",
    EXTRACTED="Put together from its caption, the passages about it and the words in it.",
    MODEL="A language model.",
    HUMAN="A person.",
)
