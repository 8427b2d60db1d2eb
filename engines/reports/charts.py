"""Writes a claim chart as a Word or Excel file."""

from domain.charts.sheet import ChartFormat, ChartSheet
from engines.reports import chart_docx, chart_xlsx


def write(sheet: ChartSheet, form: ChartFormat) -> bytes:
    return chart_docx.write(sheet) if form is ChartFormat.DOCX else chart_xlsx.write(sheet)
