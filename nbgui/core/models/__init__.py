"""The picture and table models behind one interface, with their training, calibration and metrics."""
