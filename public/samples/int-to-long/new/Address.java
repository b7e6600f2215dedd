package com.example.shop;

public class Address {
    public String city;
    public String country;
}
