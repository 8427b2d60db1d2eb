"""The headings under which `leadline --help` groups the commands."""

SERVICE = "Run and maintain the service"
DOCUMENTS = "Documents"
ANALYSIS = "Search and analysis"
REVIEW = "Review and reprocessing"
ACCESS = "Access and confidentiality"
AUDIT = "Audit and deletion"
REFERENCE = "API and reference"
