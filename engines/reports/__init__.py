"""Writes provenance out. The libraries load on first use."""

from domain.audit.provenance import Provenance, ReportFormat


def write(provenance: Provenance, form: ReportFormat) -> str:
    if form is ReportFormat.PROV:
        from engines.reports.prov_json import as_prov_json

        return as_prov_json(provenance)
    from engines.reports.page import as_html

    return as_html(provenance)
