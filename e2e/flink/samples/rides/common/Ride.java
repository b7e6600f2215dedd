package com.example.rides;

public class Ride {
    public long id;
    public String rider;
    public String driver;
    public String zone;
    public int cents;
}
