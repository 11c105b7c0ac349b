"""A desktop naive Bayes image classifier that explains every answer."""

import os

__version__ = "0.2.0"

# Unless this is set, merely importing ONNX Runtime stores a device identifier and starts to send reports to Microsoft.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
