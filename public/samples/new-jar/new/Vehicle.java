package com.example.fleet;

public class Vehicle {
    public String licensePlate;
    public Status status;
    public long odometerMeters;
    public String depot;
    public Integer batteryPercent;
}
