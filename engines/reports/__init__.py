"""Writes provenance reports, claim charts and knowledge graphs as files.

- Provenance: start at `write`, below, which imports `prov_json` or `provenance_html` when it is called.
- Claim charts: start at `charts`, which calls `chart_docx` or `chart_xlsx`.
- Knowledge graphs: `graph`.
"""

from domain.audit.provenance import Provenance, ReportFormat


def write(provenance: Provenance, form: ReportFormat) -> str:
    """Return a provenance report as PROV-JSON or HTML."""
    if form is ReportFormat.PROV:
        from engines.reports.prov_json import as_prov_json

        return as_prov_json(provenance)
    from engines.reports.provenance_html import as_html

    return as_html(provenance)
