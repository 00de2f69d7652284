"""Light controllers: simulated, Modbus and Gardasoft."""
