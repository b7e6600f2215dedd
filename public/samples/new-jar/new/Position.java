package com.example.fleet;

public class Position {
    public double latitude;
    public double longitude;
    public long time;
}
