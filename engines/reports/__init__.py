"""Writes provenance out. The libraries load on first use."""

from domain.provenance import Provenance, ReportFormat


def write(provenance: Provenance, form: ReportFormat) -> str:
    if form is ReportFormat.PROV:
        from engines.reports.prov_json import as_prov_json

        return as_prov_json(provenance)
    from engines.reports.provenance_html import as_html

    return as_html(provenance)
