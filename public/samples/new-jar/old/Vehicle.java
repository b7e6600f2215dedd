package com.example.fleet;

public class Vehicle {
    public String plate;
    public Status status;
    public long odometerMeters;
    public String depot;
    public boolean legacyModem;
}
