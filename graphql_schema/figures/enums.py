"""Exposes the enums of images, diagrams and descriptions, with their descriptions."""

from domain.figures import classification, comparison, images
from domain.figures.states import DescriptionState, ImageState
from graphql_schema.core.enums import expose

expose(
    ImageState,
    "An image's state in the pipeline.",
    IMAGE_EXTRACTED="Extracted from its document.",
    HASHED="Fingerprinted, and waiting to be checked for duplicates.",
    DUPLICATE_CHECKED="Checked for duplicates in the corpus's registry of diagrams.",
    DUPLICATE_LINKED="Linked as a duplicate to a diagram that was already registered.",
    UNIQUE="Not a duplicate: it is the canonical image of a diagram.",
    IGNORED="Left out of the evidence. `ignoredReason` says why.",
    NEEDS_INTERPRETATION="Waiting to be read and described.",
    INTERPRETED="Read and described.",
    NEEDS_HITL="The image's description waits for a person's review (human in the loop).",
    CANONICALIZED="The image's description has been adopted as its diagram's description.",
    REPROCESSING="The image is being processed again.",
    READY="Described, and searchable.",
    BLOCKED="The image resembles a registered one, and a person must decide whether it is a duplicate.",
    FAILED="The image could not be processed. `errorMessage` says why.",
)
expose(
    images.DiagramType,
    "An image's class, which sets how much it counts toward its document's completion.",
    CRITICAL="An essential figure, with weight 2. The document cannot be READY until it is complete.",
    SUPPORTING="An ordinary figure, with weight 1.",
    DECORATIVE="A logo, a border or the like, with weight 0.1.",
)
expose(
    classification.Rule,
    "The rule that gave an image its class.",
    "ClassificationRule",
    LOGO="Decorative: a logo or an icon.",
    BARCODE="Decorative: a barcode.",
    BORDER="Decorative: a border, a ruled line or a band.",
    REPEATED="Decorative: small or in the margin, and repeated in its document.",
    TINY="Decorative: no larger than an icon.",
    KEY_WORD="Critical: the image or its caption has the word system, method or process.",
    TITLE="Critical: the image or its caption has the document's title.",
    FIRST_PAGE="Critical: the image is on the first page.",
    LABELLED="Supporting: a numbered figure.",
    DEFAULT="Supporting: no other rule applies.",
    PERSON="A person set the class.",
)
expose(
    comparison.Medium,
    "How a picture is compared.",
    INK="Line art, compared stroke by stroke.",
    TONE="A photograph or a screenshot, compared by tone and colour.",
)
expose(
    DescriptionState,
    "The state of a diagram's description.",
    DRAFT="Proposed, and not in use.",
    READY="The diagram's current description.",
    REPROCESSING="Current, but out of search while a new version is drafted.",
    BLOCKED="Current, while a new version waits for a person.",
    FAILED="Current, after its reprocessing failed or was aborted.",
    ARCHIVED="Replaced, or never adopted.",
)
expose(
    images.DescriptionSource,
    "Who or what wrote a description. No description is a quotation.",
    EXTRACTED="Assembled from the figure's caption, the passages about it and the words in it.",
    MODEL="A language model.",
    HUMAN="A person.",
)
