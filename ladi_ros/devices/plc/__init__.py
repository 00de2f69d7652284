"""The line's PLC, over Modbus TCP."""
